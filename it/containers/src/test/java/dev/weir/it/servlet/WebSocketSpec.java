package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Rest;
import dev.weir.it.harness.Talk;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections and messages, under the manual's rule and under one of one message. */
@TestInstance(PER_CLASS)
abstract class WebSocketSpec {
  private static final String ONE =
      """
        one: {match: /one/*, by: user, concurrency: 2, messages: 1/10s, ban: manual}
        loose: {match: /one/times/*, messages: 100/h}
        trial: {match: /chat/*, messages: 1/h, mode: shadow}
      """;
  private static final String WARNING = "{\"error\":\"too-many-messages\",\"retryAfter\":10}";

  private final List<Talk> talks = new ArrayList<>();
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private App app;
  private String user;

  @BeforeAll
  void deploy(Deployer deployer) {
    app = deployer.deploy(war(deployer, "/ws"));
  }

  private static War war(Deployer deployer, String contextPath) {
    return deployer
        .bareWar()
        .contextPath(contextPath)
        .fakeClock()
        .listener("ws.Programmatic")
        .servlet("ws.UpgradingServlet", "/one/upgrading", "/upgrading")
        .weirFilter("weir", "limit=1000/s")
        .filter("IdentityFilter")
        .weirFilter("users", "decides=chat,one")
        .yaml(Talk.documentedRules() + ONE);
  }

  @BeforeEach
  void newUser() {
    user = UUID.randomUUID().toString();
  }

  /** The platform then checks that every slot has come back. */
  @AfterEach
  void dropAll() {
    talks.forEach(Talk::close);
    talks.clear();
  }

  private Talk open(String path) {
    return keep(new Talk(app, path, user));
  }

  private Talk keep(Talk talk) {
    talks.add(talk);
    return talk;
  }

  private void pass(int seconds) {
    now = now.plusSeconds(seconds);
    app.setClock(now);
  }

  private static void chat(Talk talk, int messages) {
    for (int i = 0; i < messages; i++) {
      assertThat(talk.say("hi").hear()).endsWith(": hi");
    }
  }

  @Test
  void aFloodIsWarnedThenClosedAndBanned() {
    Talk first = open("/chat/a");
    Talk second = open("/chat/b");
    chat(first, 12);
    chat(second, 8);

    assertThat(first.say("hi").hear()).isEqualTo(WARNING);
    pass(3);
    assertThat(second.say("hi").hear()).contains("\"retryAfter\":7");
    chat(keep(new Talk(app, "/chat/a", "another " + user)), 1);
    for (int refused = 3; refused < 10; refused++) {
      second.say("hi");
    }
    assertThat(second.ping().hear()).isEqualTo("pong");
    assertThat(second.say("hi").hear()).isEqualTo("closed 1008");

    pass(59);
    assertThat(first.say("hi").hear()).isEqualTo("closed 1008");
    assertThat(open("/chat/a").status()).isEqualTo(429);
    pass(1);
    chat(open("/chat/a"), 1);
  }

  @Test
  void aFourthConnectionIsRefusedUntilOneCloses() {
    Talk first = open("/chat/a");
    chat(open("/chat/a"), 1);
    chat(open("/chat/a"), 1);

    assertThat(open("/chat/a").status()).isEqualTo(429);
    assertThat(app.load()).isEqualTo("chat 3+0");

    first.socket().sendClose(WebSocket.NORMAL_CLOSURE, "").join();
    until("there is room", () -> open("/chat/a").status() == 101);
  }

  @Test
  void connectionsInAllAreLimited() {
    assertThat(List.of("ann", "bob", "cat"))
        .map(name -> keep(new Talk(app, "/one/parts", name)).status())
        .containsExactly(101, 101, 503);
  }

  @Test
  void aHandshakeIsChargedOnceByTwoFilters() {
    for (int i = 0; i < 10; i++) {
      assertThat(open("/chat/a").say("close").hear()).isEqualTo("closed 1000");
      app.awaitLoad("");
    }

    assertThat(open("/chat/a").status()).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({
    "parts, ab, cd, abcd",
    "streams, ab, cd, abcd",
    "programmatic, ab, cd, abcd",
    "words, ab, cd, '''abcd'''",
    "times/3, 1, 2, 36"
  })
  void textCountsOnceHoweverItIsRead(String path, String first, String last, String answer) {
    Talk talk = open("/one/" + path);

    assertThat(talk.say(first, last).hear()).isEqualTo(answer);
    assertThat(talk.say(last, first).hear()).isEqualTo(WARNING);
    pass(10);
    assertThat(talk.say(first, last).hear()).isEqualTo(answer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parts", "streams", "programmatic"})
  void soDoBytes(String path) {
    Talk talk = open("/one/" + path);

    assertThat(talk.sayBytes(1, 2).hear()).isEqualTo("3 bytes");
    assertThat(talk.sayBytes(2000, 2000, 2000).hear()).isEqualTo(WARNING);
    pass(10);
    assertThat(talk.sayBytes(2, 3).hear()).isEqualTo("5 bytes");
  }

  @ParameterizedTest
  @CsvSource({"words, a", "times/3, 1"})
  void aMessageThatCannotBeDecodedCounts(String path, String good) {
    int logged = app.log().length();
    Talk talk = open("/one/" + path).say("?");
    until("it is counted", () -> app.log().substring(logged).contains("DecodeException"));
    talk.close();

    assertThat(open("/one/" + path).say(good).hear()).isEqualTo(WARNING);
  }

  @Test
  void annotationsKeepTheirMeaning() {
    Talk talk = open("/chat/lobby");

    assertThat(talk.say("x".repeat(100)).hear()).isEqualTo("lobby: " + "x".repeat(100));
    assertThat(talk.sayBytes(200).hear()).isEqualTo("200 bytes");
    assertThat(talk.say("x".repeat(101)).hear()).isEqualTo("closed 1009");
    app.awaitLoad("");
  }

  @Test
  void theContainerInjectsAnEndpointAsItWouldWithoutWeir(Deployer deployer) {
    App injecting = deployer.deploy(injectingWar(deployer));

    assertThat(List.of("/unwatched-injected", "/one/injected"))
        .map(path -> keep(new Talk(injecting, path, user)).say("?").hear())
        .containsExactly("constructed true", "constructed true");
  }

  /** A container may ignore {@code @PostConstruct} in a WAR that is metadata-complete. */
  private static War injectingWar(Deployer deployer) {
    return war(deployer, "/ws-injecting").discovering();
  }

  @ParameterizedTest
  @ValueSource(strings = {"throw", "unencodable"})
  void anExceptionClosesASocketOnlyIfItWouldWithoutWeir(String command) {
    assertThat(staysOpen(open("/chat/a").say(command)))
        .isEqualTo(staysOpen(open("/unwatched").say(command)));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The ping fails if the close has come already.
  private static boolean staysOpen(Talk talk) {
    talk.socket().sendPing(ByteBuffer.allocate(0));
    return talk.hear().equals("pong");
  }

  @Test
  void aDecoderIsDestroyedWithItsConnection() {
    Talk talk = open("/one/words");
    assertThat(talk.say("a").hear()).isEqualTo("'a'");
    int logged = app.log().length();

    talk.socket().sendClose(WebSocket.NORMAL_CLOSURE, "").join();

    until(
        "it is destroyed", () -> app.log().substring(logged).contains("The decoder is destroyed"));
  }

  @Test
  void theApplicationsConfiguratorKeepsItsSayAndWordsTheWarning() {
    Talk talk = keep(new Talk(app, "/one/own", user, with -> with.subprotocols("a", "b")));

    assertThat(talk.socket().getSubprotocol()).isEqualTo("b");
    assertThat(talk.hear()).isEqualTo("hello world");
    assertThat(talk.say("hi").hear()).isEqualTo("hi");
    assertThat(talk.say("hi").hear()).isEqualTo("SLOW 10");
    assertThat(new Talk(app, "/one/own", user, with -> with.header("Origin", "http://a")).status())
        .isEqualTo(403);
  }

  @Test
  void aFloodGetsOneWarning() {
    Talk talk = open("/one/parts");
    assertThat(talk.say("hi").hear()).isEqualTo("hi");

    for (int i = 0; i < 1000; i++) {
      talk.say("hi");
    }

    assertThat(List.of(talk.ping().hear(), talk.hear())).containsExactly(WARNING, "pong");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parts", "writer"})
  void aWarningWaitsForTheApplicationsSend(String kind) {
    Talk talk = open("/chat/" + kind);
    chat(talk, 19);
    assertThat(talk.say("begin " + kind).say("hi").ping().hear()).isEqualTo("pong");

    keep(new Talk(app, "/chat/" + kind, "another " + user)).say("end others");

    assertThat(List.of(talk.hear(), talk.hear())).containsExactly("first last", WARNING);
  }

  @Test
  void warningsBreakNoSendOfAnotherThread() {
    Talk talk = open("/one/ticker");

    for (int i = 0; i < 30; i++) {
      String heard = talk.say("passes").say("does not").hear();
      while (heard.equals("tick")) {
        heard = talk.hear();
      }
      assertThat(heard).isEqualTo(WARNING);
      pass(10);
    }
  }

  @ParameterizedTest
  @CsvSource({"/chat/a, close, chat", "/one/programmatic, throw, one"})
  void aSlotComesBackWhenTheServerCloses(String path, String command, String rule) {
    Talk talk = open(path);
    assertThat(talk.ping().hear()).isEqualTo("pong");
    assertThat(app.load()).isEqualTo(rule + " 1+0");

    assertThat(talk.say(command).hear()).startsWith("closed");
    app.awaitLoad("");
  }

  @Test
  void aSlotComesBackWhenTheErrorHandlerThrows() {
    Talk failing = open("/chat/a?clumsy");
    Talk dropped = open("/chat/a?clumsy");
    chat(dropped, 1);

    failing.say("throw");
    until(
        "it is logged",
        () -> app.log().contains("Annotated$Chat threw java.lang.IllegalStateException"));
    failing.close();
    dropped.close();

    app.awaitLoad("");
  }

  @Test
  void aSlotComesBackAtTheIdleTimeout() {
    assertThat(open("/chat/a").say("idle").hear()).startsWith("closed");
    app.awaitLoad("");
  }

  @Test
  void aSlotComesBackWhenOpeningThrows() {
    Talk annotated = open("/chat/broken");

    assertThat(annotated.hear()).isEqualTo("java.io.IOException: no such room");
    assertThat(annotated.hear()).isEqualTo("closed 1011");
    assertThat(open("/one/programmatic?broken").hear()).isEqualTo("closed 1011");
    app.awaitLoad("");
  }

  @Test
  void aSlotComesBackWhenInjectingThrows(Deployer deployer) {
    App injecting = deployer.deploy(injectingWar(deployer));

    assertThat(keep(new Talk(injecting, "/one/never-injected", user)).hear()).startsWith("closed");
    injecting.awaitLoad("");
  }

  @Test
  void aSlotComesBackWhenTheUpgradeFails() {
    assertThat(open("/one/own?fail").status()).isEqualTo(500);
    assertThat(open("/one/nothing").status()).isEqualTo(404);
    open("/one/never-made");

    app.awaitLoad("");
  }

  @ParameterizedTest
  @ValueSource(strings = {"messages: 1/h", "concurrency-per-client: 1"})
  void anEndpointWithoutTheConfiguratorStopsTheStart(String key, Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .contextPath("/ws-unwatched")
            .weirFilter("weir")
            .yaml("rules: {chat: {match: /unwatched, " + key + "}}");

    assertThat(deployer.failureOf(war)).contains("the endpoint /unwatched has no WeirConfigurator");
  }

  @Test
  void oneThatIsMadeForEachHandshakeOpensNoSocket() {
    Talk talk = open("/one/upgrading");

    // Jetty has answered before Weir can know.
    assertThat(talk.status() == 101 ? talk.hear() : "closed").startsWith("closed");
    assertThat(app.log()).contains("[one] ask: its endpoint has no WeirConfigurator");
    assertThat(app.log()).doesNotContain("A socket has opened");
    assertThat(open("/upgrading").hear()).isEqualTo("open");
  }

  @Test
  void anEndpointWithoutTheFilterOpensNothing(Deployer deployer) {
    App bare =
        deployer.deploy(
            deployer.bareWar().contextPath("/ws-bare").weirFilterOn("/api/*", "weir", "limit=1/s"));

    assertThat(new Talk(bare, "/chat/a", user).status()).isEqualTo(500);
    assertThat(bare.log()).contains("/chat/{room}, since its handshake has not come through");
  }

  @Test
  void aFilterOnAServletsNameShowsNoOtherFilterAHandshake(Deployer deployer) {
    War without = deployer.bareWar().contextPath("/ws-without").filter("IdentityFilter");
    War with =
        deployer
            .bareWar()
            .contextPath("/ws-named")
            .filter("IdentityFilter")
            .okServlet("/api/*")
            .yaml("limit: 1/h")
            .xml(
                """
                <filter><filter-name>weir</filter-name><filter-class>dev.weir.servlet.WeirFilter</filter-class></filter>
                <filter-mapping><filter-name>weir</filter-name><servlet-name>OkServlet</servlet-name></filter-mapping>
                """);

    assertThat(keep(new Talk(deployer.deploy(with), "/unwatched", "intruder")).status())
        .isEqualTo(keep(new Talk(deployer.deploy(without), "/unwatched", "intruder")).status());
  }

  @Test
  void rulesThatWatchResponsesLeaveASocketAlone(Deployer deployer) {
    String rules = "{limit: 9/h, concurrency: 1, bandwidth: 1MB/s, breaker: on, fallback: cache}";
    War war = deployer.bareWar().contextPath("/ws-watched").weirFilter("weir").yaml(rules);
    App watched = deployer.deploy(war);

    for (int i = 0; i < 2; i++) {
      assertThat(keep(new Talk(watched, "/unwatched", user)).say("hi").hear()).isEqualTo("hi");
      watched.awaitLoad("");
    }
  }

  @Test
  void aRuleByUserIsDecidedBeforeAnUpgradeOnTheProvidersPaths(Deployer deployer) {
    War war =
        deployer.bareWar().contextPath("/ws-rest").filter("IdentityFilter").weirFilter("weir");
    App rest =
        deployer.deploy(
            Platform.withProvider(war.runtime(Rest.JERSEY_3)).yaml(Talk.documentedRules()));
    for (int i = 0; i < 3; i++) {
      chat(keep(new Talk(rest, "/chat/a", user)), 1);
    }

    assertThat(keep(new Talk(rest, "/chat/a", user)).status()).isEqualTo(429);
  }

  private static War inFrontOfTheSignIn(Deployer deployer, String contextPath) {
    return deployer.bareWar().contextPath(contextPath).weirFilter("weir").filter("IdentityFilter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/chat/a", "/unwatched"})
  void oneFilterInFrontOfTheSignInCountsHandshakesByUser(String path, Deployer deployer) {
    App one =
        deployer.deploy(
            inFrontOfTheSignIn(deployer, "/ws-" + path.length()).yaml("{by: user, limit: 1/h}"));

    assertThat(List.of("ann", "ann", "bob", "intruder", "intruder"))
        .map(name -> keep(new Talk(one, path, name)).status())
        .containsExactly(101, 429, 101, 401, 429);
    assertThat(one.log()).doesNotContain("decides");
  }

  @Test
  void andConnectionsAndMessages(Deployer deployer) {
    String rules = "{match: /chat/*, by: user, concurrency-per-client: 1, messages: 1/h}";
    App one = deployer.deploy(inFrontOfTheSignIn(deployer, "/ws-one").yaml(rules));
    Talk talk = keep(new Talk(one, "/chat/a", "ann"));

    chat(talk, 1);
    chat(keep(new Talk(one, "/chat/a", "bob")), 1);
    assertThat(talk.say("hi").hear()).contains("too-many-messages");
    assertThat(new Talk(one, "/chat/a", "ann").status()).isEqualTo(429);
  }

  @Test
  void filtersSeeAHandshakeAsWithoutWeirUntilARuleConcernsIt(
      Deployer deployer, @TempDir Path folder) throws IOException {
    App without =
        deployer.deploy(deployer.bareWar().contextPath("/ws-plain").filter("IdentityFilter"));
    int usual = keep(new Talk(without, "/unwatched", "intruder")).status();
    Path file = Files.writeString(folder.resolve("weir.yaml"), "{match: /api/*, limit: 1/h}");
    War war =
        deployer.bareWar().contextPath("/ws-edited").filter("IdentityFilter").weirFilter("weir");
    App edited =
        deployer.deploy(war.okServlet("/api/*").contextParam("weir.config", file.toString()));
    assertThat(keep(new Talk(edited, "/chat/a", "intruder")).status()).isEqualTo(usual);
    chat(keep(new Talk(edited, "/chat/a", user)), 2);

    Files.writeString(file, "{match: [/api/*, /chat/*], by: user, limit: 2/h}");

    until("the edit applies", () -> edited.get("/api/a").send().limit() == 2);
    assertThat(List.of(1, 2, 3))
        .map(i -> keep(new Talk(edited, "/chat/a", user)).status())
        .containsExactly(101, 101, 429);
    assertThat(keep(new Talk(edited, "/unwatched", "intruder")).status()).isEqualTo(usual);
  }

  @Test
  void undeployingClosesAndLeavesNoClassLoader(Deployer deployer) {
    App brief = deployer.deploy(war(deployer, "/ws-brief"));
    Talk talk = keep(new Talk(brief, "/chat/a", user));
    chat(talk, 20);
    assertThat(talk.say("hi").hear()).isEqualTo(WARNING);

    brief.undeploy();

    assertThat(talk.hear()).isEqualTo("closed 1001");
    until("the class loader is gone", () -> !brief.isLoaded());
  }
}
