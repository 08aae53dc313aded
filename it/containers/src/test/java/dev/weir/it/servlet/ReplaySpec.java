package dev.weir.it.servlet;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;
import static dev.weir.it.harness.Bodies.LIMIT;
import static dev.weir.it.harness.Bodies.MULTIPART;
import static dev.weir.it.harness.Bodies.chunked;
import static dev.weir.it.harness.Bodies.encoded;
import static dev.weir.it.harness.Bodies.multipart;
import static dev.weir.it.harness.KeyedRoute.assertSame;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A servlet reads the same where a rule has read the body as where none has. */
@TestInstance(PER_CLASS)
abstract class ReplaySpec {
  private static final String FIELDS = "u=ann&p=a+b%26&e=&u=zo%C3%AB";
  private static final String BYTES = "application/octet-stream";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .bareWar()
                .filter("PeekingFilter")
                .everyDispatcher()
                .weirFilter("weir")
                .filter("IdentityFilter")
                .weirFilter("second", "decides=second")
                .servlet("BodyServlet", "/no-config/*")
                .servlet("NonBlockingServlet", "/non-blocking/*")
                .xml(
                    """
                    <servlet>
                      <servlet-name>body</servlet-name>
                      <servlet-class>dev.weir.it.app.BodyServlet</servlet-class>
                      <async-supported>true</async-supported>
                      <multipart-config/>
                    </servlet>
                    <servlet-mapping><servlet-name>body</servlet-name><url-pattern>/*</url-pattern></servlet-mapping>
                    <error-page><error-code>409</error-code><location>/next</location></error-page>
                    """)
                .yaml(
                    """
                    rules:
                      first:  {match: /keyed,  limit: 1000/h, by: form:u}
                      second: {match: '/keyed, /twice', limit: 1000/h, by: json:/u}
                      twice:  {match: /twice,  limit: 2000/h, by: json:/p}
                      once:   {match: /once,   limit: 1/h,    by: form:u}
                      shadow: {match: /shadow, limit: 1/h,    by: form:u, mode: shadow}
                      timed:  {match: '/keyed, /shadow', breaker: {slow-call: 1h}}
                      form:   {match: '/any/form, /no-config/form, /non-blocking/form', limit: 9000/h, by: form:u}
                      json:   {match: '/any/json, /no-config/json, /non-blocking/json', limit: 9000/h, by: json:/u}
                    """));
  }

  private Call post(String path, String read) {
    return app.post(path).header("Test-Read", read);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "reader", "listener"})
  void theBytes(String read) {
    String large = "{\"u\":\"" + "x".repeat(100_000) + "\"}";

    assertThat(assertSame(path -> post(path, read).body(FORM, FIELDS))).isEqualTo(FIELDS);
    assertThat(assertSame(path -> post(path, read).body(JSON, ""))).isEmpty();
    assertThat(assertSame(path -> chunked(post(path, read), JSON, large))).isEqualTo(large);
    assertThat(assertSame(path -> post(path, read).body(MULTIPART, multipart("ann"))))
        .contains("two");
  }

  /** Compares the routes of these rules below a path with the one that has no rule. */
  private static void assertAlike(Function<String, Call> call, String... rules) {
    Response plain = call.apply("/plain").send();
    assertThat(plain.status()).isEqualTo(200);
    assertSoftly(
        all -> {
          for (String rule : rules) {
            Call keyed = call.apply("/" + rule);
            Response answer = keyed.send();
            all.assertThat(answer.body()).as("%.500s", keyed).isEqualTo(plain.body());
            all.assertThat(answer.header("X-RateLimit-Limit")).isEqualTo("9000");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "set-on-thread",
        "set-on-write",
        "set-after-dispatch",
        "read-on-write",
        "read-on-thread"
      })
  void onlyTheContainerCallsAListener(String way) {
    for (String route : List.of("/plain", "/form", "/json")) {
      for (String filter : List.of("none", "wrap")) {
        Call call =
            app.post("/non-blocking" + route).header("Test-Way", way).header("Test-Peek", filter);

        assertThat(call.body(FORM, FIELDS).send().body())
            .as("%s", call)
            .isEqualTo(FIELDS.length() + " bytes");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, LIMIT, LIMIT + 1, 2 * LIMIT})
  void aListenerGetsABodyOfAnySize(int size) {
    for (String route : List.of("/form", "/json")) {
      Call call = app.post("/non-blocking" + route).header("Test-Way", "plain");
      String body = "x".repeat(size);

      assertThat(call.body(BYTES, body).send().body()).isEqualTo(size + " bytes");
      if (size > 0) {
        assertThat(chunked(call, BYTES, body).send().body()).isEqualTo(size + " bytes");
      }
    }
  }

  static Stream<Arguments> smallBodies() {
    String part = "--b\r\nContent-Disposition: form-data; name=\"p\"\r\n\r\n1\r\n";
    String fields = IntStream.range(0, 1_100).mapToObj(i -> "p" + i + "=1").collect(joining("&"));
    return Stream.of(
        argumentSet("a form", FORM, FIELDS),
        argumentSet("an empty form", FORM, ""),
        argumentSet("a broken escape", FORM, "u=ann&p=%zz"),
        argumentSet("no name", FORM, "u=ann&&=1"),
        argumentSet("no UTF-8", FORM + ";charset=UTF-8", "u=ann&p=%EB"),
        argumentSet("an unknown charset", FORM + ";charset=none", "u=ann"),
        argumentSet("many fields", FORM, fields),
        argumentSet("parts", MULTIPART, multipart(encoded("zoë", "UTF-8"))),
        argumentSet("many parts", MULTIPART, part.repeat(60) + "--b--\r\n"),
        argumentSet("parts without an end", MULTIPART, part),
        argumentSet("JSON", JSON, "{\"u\":\"ann\"}"),
        argumentSet("text like a large form", "text/plain", "a&".repeat(11_000)));
  }

  @ParameterizedTest
  @MethodSource("smallBodies")
  void eachWayToReadASmallBody(String type, String body) {
    for (String read : List.of("parameters,parts,stream", "stream,parameters,reader", "parts,")) {
      for (String servlet : List.of("/any", "/no-config")) {
        assertAlike(rule -> post(servlet + rule + "?q=1", read).body(type, body), "form", "json");
      }
    }
    for (String method : List.of("PUT", "PATCH")) {
      assertAlike(
          rule ->
              app.call(method, "/any" + rule)
                  .header("Test-Read", "parameters,reader")
                  .header("Test-Charset", "ISO-8859-2")
                  .body(type, body),
          "form");
    }
  }

  /** Spring asks for the parts, and its error page then asks for a parameter. */
  @ParameterizedTest
  @ValueSource(strings = {"multipart/form-data", MULTIPART})
  void theQueryOutlastsPartsThatAreBroken(String type) {
    String body = "--b\r\nContent-Disposition: form-data; name=\"p\"\r\n\r\n1";

    assertAlike(
        rule -> post("/any" + rule + "?q=1", "parts,parameters").body(type, body), "form", "json");
  }

  @Test
  void theContainersLimitForAFormHolds() {
    String aboveJettys = "p=" + "x".repeat(200_000);
    String aboveWeirs = "p=" + "x".repeat(LIMIT + 50_000);

    assertAlike(rule -> post("/any" + rule, "parameters,").body(FORM, aboveJettys), "form", "json");
    assertThat(chunked(post("/shadow", "parameters,"), FORM, aboveWeirs).send().body())
        .isEqualTo(chunked(post("/plain", "parameters,"), FORM, aboveWeirs).send().body());
  }

  @Test
  void behindAFilterWithAStreamOfItsOwn() {
    for (String servlet : List.of("/any", "/no-config")) {
      Function<String, Call> call =
          rule -> post(servlet + rule, "parameters,").header("Test-Peek", "wrap");

      assertAlike(rule -> call.apply(rule).body(MULTIPART, multipart("ann")), "form", "json");
      assertAlike(rule -> call.apply(rule).body(FORM, FIELDS), "form", "json");
    }
  }

  @Test
  void aLargeBodyOfAnotherKindIsLeftAlone() {
    byte[] noise = new byte[3_000_000];
    new Random(7).nextBytes(noise);
    String body = new String(noise, ISO_8859_1);
    Function<String, Call> call = rule -> post("/any" + rule, "parameters,stream");

    assertAlike(rule -> call.apply(rule).body(BYTES, body), "form", "json");
    assertAlike(rule -> call.apply(rule).bodyBegins(body, body.length()), "form", "json");
    assertAlike(rule -> chunked(call.apply(rule), "image/png", body), "form", "json");
  }

  @Test
  void aLargeUploadIsNoJson() {
    String body = multipart("ann").replace("two", "x".repeat(17 * LIMIT));

    assertAlike(rule -> post("/any" + rule, "parameters,parts").body(MULTIPART, body), "json");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"name=\"=?UTF-8?Q?u?=\"", "name=\"p\"\n; name=\"u\"", "name=p; name*=UTF-8''u"})
  void aNameThatOnlyTheContainerDecodesIsCounted(String name) {
    String user = "user" + name.hashCode();
    String body = multipart(user).replace("name=\"u\"", name);
    String seen = post("/any/form", "parameters,").body(MULTIPART, body).send().body();

    assertThat(post("/any/form", "stream").body(FORM, "u=" + user).send().remaining())
        .isLessThanOrEqualTo(seen.contains("u=" + user) ? 8998 : 8999);
    assertAlike(rule -> post("/any" + rule, "stream,").body(MULTIPART, body), "form");
    assertAlike(rule -> post("/any" + rule, "parameters,parts").body(MULTIPART, body), "form");
  }

  @Test
  void behindAFilterThatRewritesParameters() {
    Function<String, Call> call =
        rule -> post("/any" + rule, "parameters,").header("Test-Peek", "rewrite");

    assertAlike(rule -> call.apply(rule).body(FORM, "u=ann&p=<b>1"), "form", "json");
    assertAlike(rule -> call.apply(rule).body(MULTIPART, multipart("<b>ann")), "form", "json");
  }

  @Test
  void behindAFilterThatLetsTheBodyBeReadTwice() {
    assertAlike(
        rule -> post("/any" + rule, "stream,stream").header("Test-Peek", "copy").body(JSON, "{}"),
        "json");
  }

  @Test
  void theCharsetThatTheServletChooses() {
    String text = encoded("zoë", "UTF-8");
    Function<Call, Call> utf8 = call -> call.header("Test-Charset", "UTF-8");

    assertThat(assertSame(path -> post(path, "reader").body("text/plain", text))).isEqualTo("zoÃ«");
    assertThat(assertSame(path -> utf8.apply(post(path, "reader")).body("text/plain", text)))
        .isEqualTo("zoë");
    assertThat(assertSame(path -> utf8.apply(post(path, "parameters")).body(FORM, FIELDS)))
        .contains("zoë");
    assertThat(
            assertSame(
                path -> utf8.apply(post(path, "parameters")).body(MULTIPART, multipart(text))))
        .contains("zoë");
  }

  @Test
  void theParametersOfTheQueryAndTheBody() {
    assertThat(assertSame(path -> post(path + "?u=bob&q=1", "parameters").body(FORM, FIELDS)))
        .contains("u=bob[bob, ann, zo");
    assertThat(assertSame(path -> post(path + "?u=ann", "parameters").body(FORM, "u=ann")))
        .contains("[ann, ann]");
    assertThat(
            assertSame(
                path -> post(path + "?u=bob", "parameters").body(MULTIPART, multipart("ann"))))
        .contains("[bob, ann]");
    assertThat(assertSame(path -> post(path, "parameters").body("text/plain", FIELDS))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "PUT", "DELETE"})
  void theParametersOfOtherMethods(String method) {
    assertSame(path -> app.call(method, path).header("Test-Read", "parameters").body(FORM, FIELDS));
  }

  @Test
  void theParts() {
    assertThat(assertSame(path -> post(path, "file").body(MULTIPART, multipart("ann"))))
        .isEqualTo("one\r\ntwo");
    assertThat(assertSame(path -> post(path, "parts").body(MULTIPART, multipart("ann"))))
        .isEqualTo("u null null 3 ann; f a b.txt text/plain 8 one\r\ntwo; ");
  }

  @ParameterizedTest
  @CsvSource({
    "max-file-size, 7, false",
    "max-file-size, 8, true",
    "max-request-size, 100, false",
    "max-request-size, 1000, true"
  })
  void theMultipartConfigHolds(
      String limit, int bytes, boolean isSaved, Deployer deployer, @TempDir Path location) {
    String servlet =
        """
        <servlet>
          <servlet-name>body</servlet-name>
          <servlet-class>dev.weir.it.app.BodyServlet</servlet-class>
          <multipart-config><location>%s</location><%s>%d</%2$s></multipart-config>
        </servlet>
        <servlet-mapping><servlet-name>body</servlet-name><url-pattern>/*</url-pattern></servlet-mapping>
        """;
    War war = deployer.bareWar().weirFilter("weir").xml(servlet.formatted(location, limit, bytes));
    App limited = deployer.deploy(war.yaml("rules: {a: {match: /keyed, limit: 9/h, by: form:u}}"));

    for (String path : List.of("plain", "keyed")) {
      Call call = limited.post("/" + path).header("Test-Read", "upload").header("Test-File", path);

      assertThat(call.body(MULTIPART, multipart("ann")).send().body())
          .as(path)
          .isEqualTo(isSaved ? "saved for ann" : "refused");
      assertThat(Files.exists(location.resolve(path))).as(path).isEqualTo(isSaved);
    }
  }

  @Test
  void whatServlet61Reads() {
    app.assumeServlet61();
    String text = encoded("zoë", "UTF-8");

    assertThat(assertSame(path -> post(path, "buffer").body(FORM, FIELDS))).isEqualTo(FIELDS);
    assertThat(assertSame(path -> post(path, "utf8-reader").body("text/plain", text)))
        .isEqualTo("zoë");
  }

  @Test
  void aBufferOfServlet61WaitsForTheRestOfABody() {
    app.assumeServlet61();
    String field = "p=" + "x".repeat(LIMIT + 50_000);

    assertThat(chunked(post("/shadow", "buffer"), FORM, field).send().body().equals(field))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"forward", "include", "async", "bare-async"})
  void afterADispatch(String via) {
    for (String read : new String[] {"stream", "parameters"}) {
      assertThat(
              assertSame(
                  path -> post(path + "?q=1", read).header("Test-Via", via).body(FORM, "u=ann")))
          .contains("ann");
    }
  }

  @Test
  void onAnErrorPage() {
    Function<String, Call> failing =
        read -> post("/keyed", read).header("Test-Via", "error").body(FORM, "u=ann");

    assertThat(failing.apply("stream").send().body()).isEqualTo("u=ann");
    assertThat(failing.apply("parameters").send().body()).isEqualTo("u=ann[ann][ann]");
  }

  @Test
  void onAnErrorPageThatTheFilterIsNotMappedFor(Deployer deployer) {
    App unmapped =
        deployer.deploy(
            deployer
                .bareWar()
                .weirFilter("weir")
                .servlet("BodyServlet", "/*")
                .xml("<error-page><error-code>409</error-code><location>/e</location></error-page>")
                .yaml("{by: form:u, limit: 9/h}"));
    Call call = unmapped.post("/").header("Test-Read", "parameters").header("Test-Via", "error");

    assertThat(call.body(FORM, "u=ann").send().body()).isEqualTo("u=ann[ann][ann]");
  }

  @Test
  void partsAreNotCountedUnderTheAddress() {
    assertThat(post("/once", "parts").body(MULTIPART, multipart("ida")).status()).isEqualTo(200);
    assertThat(post("/once", "parts").body(MULTIPART, multipart("joe")).status()).isEqualTo(200);
  }

  @Test
  void aSecondFilterFindsItsField() {
    Call call = post("/twice", "stream");

    assertThat(call.body(JSON, "{\"p\":1,\"u\":\"dan\"}").send().remaining()).isEqualTo(999);
    assertThat(call.body(JSON, "{\"p\":2,\"u\":\"dan\"}").send().remaining()).isEqualTo(998);
    assertThat(call.body(JSON, "{\"p\":3,\"u\":\"eve\"}").send().remaining()).isEqualTo(999);
  }

  @Test
  void behindAFilterThatHasParsedTheForm() {
    Function<String, Call> peeked =
        path -> post(path, "parameters").header("Test-Peek", "parameter");

    assertThat(assertSame(path -> peeked.apply(path).body(FORM, FIELDS))).contains("[ann, zo");
    assertThat(
            assertSame(
                path ->
                    post(path, "parts")
                        .header("Test-Peek", "parameter")
                        .body(MULTIPART, multipart("ann"))))
        .contains("two");
    assertThat(peeked.apply("/once").body(FORM, "u=fay").status()).isEqualTo(200);
    assertThat(peeked.apply("/once").body(FORM, "u=gus").status()).isEqualTo(200);
    assertThat(peeked.apply("/once").body(FORM, "u=new&u=FAY").status()).isEqualTo(429);
    assertThat(peeked.apply("/once").body(MULTIPART, multipart("gus")).status()).isEqualTo(429);
  }

  @Test
  void aRefusalIsSentBehindAFilterThatHasTakenTheWriter() {
    Call call = post("/once", "stream").body(FORM, "u=kim");
    assertThat(call.status()).isEqualTo(200);

    Response refusal = call.header("Test-Peek", "writer").send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.body()).startsWith("{");
  }

  @Test
  void behindAFilterThatHasTakenTheReader() {
    Call call = post("/once", "reader").header("Test-Peek", "reader");

    assertThat(call.body(FORM + ";charset=UTF-8", encoded("u=hal&p=ë", "UTF-8")).send().body())
        .isEqualTo("u=hal&p=ë");
    assertThat(post("/once", "reader").body(FORM, "u=hal").status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "listener"})
  void aBodyThatAShadowRuleGaveUpOn(String read) {
    String field = "p=" + "x".repeat(LIMIT + 50_000);

    assertThat(chunked(post("/shadow", read), FORM, field).send().body().contains(field)).isTrue();
  }
}
