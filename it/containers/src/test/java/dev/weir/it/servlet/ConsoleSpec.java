package dev.weir.it.servlet;

import static dev.weir.it.harness.Deployer.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.google.gson.JsonObject;
import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The console's guards and its JSON API. */
@TestInstance(PER_CLASS)
abstract class ConsoleSpec {
  private static final String RULES =
      """
      exempt: /health
      rules:
        wall:  {match: /*, except: "/open/*, role=vip", limit: 0}
        raise: {match: /open/raise, limit: 1/h}
        users: {match: /open/users, by: user, limit: 2/h, ban: 1h}
        keys:  {match: /open/keys, by: "ip + header:X-Key", limit: 2/h, ban: manual}
        plans: {match: /open/plans, limit: 1/h, plan: "header:X-Plan", plans: {pro: 5/h}}
        whole: {match: /open/whole, by: global, limit: 3/h}
        terms: {match: "POST /open/terms query:a=1 header:X-B=2 cookie:c=3 ip=10.0.0.0/8", limit: 1/h}
        chat:  {match: /open/chat, messages: 20/10s, mode: off}
      """;
  private static final String DEGRADE = "{'key': 'master-switch', 'value': 'degrade'}";

  private App app;
  private Operator operator;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .war()
                .yaml(RULES)
                .console("ConsoleServlet", "/weir/*", Operator.TOKEN, "role=ops"));
    operator = new Operator(app);
  }

  @AfterEach
  void noOverrideIsLeftAndTheTokenIsNotLogged() {
    assertThat(operator.sees("state", "overrides")).isEmpty();
    assertThat(app.log()).doesNotContain(SECRET);
  }

  private static String basic(String nameAndPassword) {
    return "Basic " + Base64.getEncoder().encodeToString(nameAndPassword.getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/index.html",
        "/console.js",
        "/console.css",
        "/icon.svg",
        "/metrics",
        "/nothing",
        "/api/state",
        "/api/refused",
        "/api/override",
        "/api/undo",
        "/api/client",
        "/api/reset",
        "/api/ban",
        "/api/unban",
        "/api/explain"
      })
  void everyUrlIsRefusedWithoutTheRoleOrTheToken(String path) {
    for (String method : List.of("GET", "HEAD", "POST", "OPTIONS")) {
      Response response = app.call(method, "/weir" + path).user("ann").role("staff").send();

      assertThat(response.status()).isEqualTo(401);
      assertThat(response.header("WWW-Authenticate")).startsWith("Basic ");
    }
  }

  @Test
  void onlyTheWholeTokenWillDo() {
    Stream<String> wrong =
        Stream.of(
            "",
            "Bearer",
            SECRET,
            "Bearer " + SECRET + "x",
            "Bearer " + SECRET.substring(1),
            "Basic ???",
            "Digest " + SECRET,
            basic(SECRET),
            basic(SECRET + ":"),
            basic("ann:wrong"));

    assertThat(wrong.map(value -> app.get("/weir/").header("Authorization", value).status()))
        .containsOnly(401);
    assertThat(app.get("/weir/?token=" + SECRET).status()).isEqualTo(401);
  }

  @Test
  void theOperatorIsKnownByRoleOrByToken() {
    Call state = app.get("/weir/api/state").peer("10.1.1.1");

    assertThat(who(state.user("ann").role("ops"))).isEqualTo("ann");
    assertThat(who(Operator.withToken(state))).isEqualTo("someone (token, 10.1.1.1)");
    assertThat(who(state.header("Authorization", basic("bob\nINFO:" + SECRET))))
        .startsWith("bob?INFO (");
    assertThat(who(state.header("Authorization", basic(SECRET + ":" + SECRET))))
        .startsWith("someone");
  }

  private static String who(Call state) {
    return Operator.json(state).get("who").getAsString();
  }

  @Test
  void theBarePathLeadsToThePageAndAsksForNoPassword() {
    Response response = app.get("/weir").send();

    assertThat(response.status()).isEqualTo(403);
    assertThat(response.header("Refresh")).isEqualTo("0; url=weir/");
    assertThat(response.header("WWW-Authenticate")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "/, 200, text/html",
    "/console.js, 200, text/javascript",
    "/api/state, 200, application/json",
    "/api/reset, 405, application/problem+json",
    "/Access.class, 404, application/problem+json",
    "/dev/weir/console/console.js, 404, application/problem+json"
  })
  void nothingIsStoredFramedOrSniffed(String path, int status, String type) {
    Response response = operator.get(path).send();

    assertThat(response.status()).isEqualTo(status);
    assertThat(response.header("Content-Type")).startsWith(type);
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.header("X-Content-Type-Options")).isEqualTo("nosniff");
    assertThat(response.header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site, cross-site",
    "Sec-Fetch-Site, same-site",
    "Origin, https://other.example",
    "Origin, http://localhost:81",
    "Origin, null"
  })
  void anotherSiteNeitherChangesNorReads(String header, String value) {
    assertThat(operator.post("override", DEGRADE).header(header, value).status()).isEqualTo(403);
    assertThat(operator.get("/api/state").header(header, value).status()).isEqualTo(403);
  }

  @Test
  void anotherSiteLinksToTheMetricsAndCannotReadThem() {
    Call link = operator.get("/metrics").header("Sec-Fetch-Site", "cross-site");

    assertThat(link.status()).isEqualTo(200);
    assertThat(link.header("Origin", "https://other.example").status()).isEqualTo(403);
  }

  @Test
  void theOwnPageIsLetInAndAFormIsNot() {
    Call call = operator.post("explain", "{'path': '/'}");
    Call form = Operator.withToken(app.post("/weir/api/override"));

    assertThat(call.header("Origin", "http://localhost").status()).isEqualTo(200);
    assertThat(
            call.header("Origin", "https://proxy.example")
                .header("Sec-Fetch-Site", "same-origin")
                .status())
        .isEqualTo(200);
    assertThat(form.body("text/plain", DEGRADE.replace('\'', '"')).status()).isEqualTo(415);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          override | {'key': 'rules.raise.limit', 'value': '5/mn'}             | 400 | Did you mean
          override | {'key': 'rules.rais.limit', 'value': '5/h'}               | 400 | no rule
          override | {'key': 'rules.raise.limit', 'value': '${TEST_SECRET}'}   | 400 | no placeholder
          override | {'key': 'rules.raise.limit'}                              | 400 | value is missing
          override | {'key': 'rules.raise.mode', 'value': 'off', 'secs': 5}    | 400 | only these fields
          override | {'key': 'rules.raise.mode', 'value': 'off', 'seconds': 0} | 400 | whole number
          override | {'key': 'rules.raise.mode', 'value': 'off'} {}            | 400 | not one JSON object
          override | {'key': [[[[]]]]}                                         | 400 | not one JSON object
          override | [                                                         | 400 | not one JSON object
          undo     | {'key': 'master-switch'}                                  | 404 | no such override
          client   | {'rule': 'nothing', 'values': ['a']}                      | 404 | no such rule
          client   | {'rule': 'users'}                                         | 400 | each of: user
          client   | {'rule': 'keys', 'values': ['a', 'b', 'c']}               | 400 | counts by 2 values
          client   | {'rule': 'users', 'id': '#gone'}                          | 404 | does not list
          client   | {'rule': 'plans', 'values': ['a'], 'plan': 'gold'}        | 404 | no such plan
          ban      | {'rule': 'raise', 'values': ['a'], 'seconds': 60}         | 400 | looks for no bans
          explain  | {'path': 'open'}                                          | 400 | begins with /
          explain  | {'path': '/', 'headers': ['X']}                           | 400 | Name: value
          """)
  void badInputIsRefusedWithItsCause(String name, String body, int status, String cause) {
    Response response = operator.post(name, body).send();

    assertThat(response.status()).isEqualTo(status);
    assertThat(response.body()).contains(cause).doesNotContain(SECRET);
  }

  @Test
  void aBodyIsBounded() {
    Call call =
        Operator.withToken(app.post("/weir/api/explain"))
            .header("Content-Type", "application/json");
    String chunks = "4001\r\n" + " ".repeat(0x4001) + "\r\n0\r\n\r\n";
    Call chunked = new Call(call.server(), call.requestLine(), call.host(), call.headers(), chunks);

    assertThat(operator.post("explain", " ".repeat(0x4001)).status()).isEqualTo(413);
    assertThat(chunked.header("Transfer-Encoding", "chunked").status()).isEqualTo(413);
  }

  @Test
  void raisesALimitForAWhileAndUndoesThat() {
    assertThat(app.get("/open/raise").exhaust()).isEqualTo(1);

    operator.does("override", "{'key': 'rules.raise.limit', 'value': '4/h', 'seconds': 600}");

    assertThat(app.get("/open/raise").exhaust()).isEqualTo(3);
    assertThat(operator.sees("state", "overrides").get(0).get("until").isJsonNull()).isFalse();
    assertThat(operator.sees("state", "rules").get(1).toString())
        .contains(
            "\"limit\":\"4/h\"", "\"allowed\":4", "\"refused\":2", "\"causes\":{\"limit\":2}");
    operator.does("undo", "{'key': 'rules.raise.limit'}");
    assertThat(app.get("/open/raise").send().limit()).isEqualTo(1);
    assertThat(app.log())
        .contains("rules.raise.limit = 4/h, by someone (token, ", "undone by someone");
  }

  @Test
  void theLimitOfMessagesIsShown() {
    assertThat(operator.sees("state", "rules"))
        .filteredOn(rule -> rule.has("messages"))
        .map(rule -> rule.get("name").getAsString() + " " + rule.get("messages").getAsString())
        .containsExactly("chat 20/10s");
  }

  @Test
  void neitherARuleNorTheMasterSwitchLocksTheOperatorOut() {
    assertThat(app.get("/weirdo").status()).isEqualTo(429);
    assertThat(app.get("/weir/../other").status()).isIn(400, 429);

    operator.does("override", DEGRADE);

    assertThat(app.get("/open/users").user("new").status()).isEqualTo(503);
    assertThat(operator.get("/").status()).isEqualTo(200);
    operator.does("undo", "{'key': 'master-switch'}");
    assertThat(app.get("/open/users").user("new").status()).isEqualTo(200);
  }

  @Test
  void findsABannedClientAmongTheMostRefusedAndLetsItIn() {
    Call ann = app.get("/open/users").user("ann");
    assertThat(ann.statuses(5)).containsExactly(200, 200, 429, 429, 429);

    JsonObject listed = operator.sees("refused?rule=users", "clients").get(0);
    assertThat(listed.get("label").getAsString()).isEqualTo("ann");
    assertThat(listed.get("times").getAsInt()).isEqualTo(3);
    assertThat(listed.get("bannedSeconds").getAsInt()).isBetween(3000, 3600);

    String client = "{'rule': 'users', 'id': %s}".formatted(listed.get("id"));
    operator.does("reset", client);
    assertThat(ann.status()).isEqualTo(429);
    operator.does("unban", client);
    assertThat(ann.statuses(2)).containsOnly(200);
    assertThat(app.log())
        .contains(
            "ann of rule \"users\" is reset by someone",
            "ann of rule \"users\" is unbanned by someone");
  }

  @Test
  void aKeyIsLookedUpAndBannedWithoutBeingShownOrLogged() {
    String key = "k3y-of-a-customer";
    Call call = app.get("/open/keys").peer("10.2.2.2").header("X-Key", key);
    String client = "{'rule': 'keys', 'values': ['10.2.2.2', '%s'], 'seconds': 90}".formatted(key);
    assertThat(call.status()).isEqualTo(200);

    String usage = operator.does("client", client).toString();
    String banned = operator.does("ban", client).toString();

    assertThat(usage).contains("\"used\":1,\"remaining\":1");
    assertThat(call.status()).isEqualTo(429);
    String listed = operator.sees("refused", "clients").toString();
    String broken = operator.post("client", client + "'").send().body();
    assertThat(listed).contains("10.2.2.2 + #");
    assertThat(app.log()).contains("is banned for 90s by someone");
    assertThat(
            List.of(
                usage, banned, listed, broken, operator.get("/metrics").send().body(), app.log()))
        .noneMatch(text -> text.contains(key));
  }

  @Test
  void showsUsageUnderAPlanAndOfEveryone() {
    app.get("/open/plans").peer("10.3.3.3").header("X-Plan", "pro").statuses(2);
    app.get("/open/whole").status();

    assertThat(
            operator
                .does("client", "{'rule': 'plans', 'values': '10.3.3.3', 'plan': 'pro'}")
                .toString())
        .contains("\"limit\":\"5/h\",\"used\":2,\"remaining\":3");
    assertThat(operator.does("client", "{'rule': 'whole'}").toString())
        .contains("everyone", "\"used\":1");
  }

  @Test
  void saysWhichRulesARequestWouldMeet() {
    String terms =
        "'method': 'post', 'path': '/open//terms?a=1', 'headers': ['x-b: 2', 'Cookie: b=1; c=3']";

    assertThat(explain("'path': '/other'")).isEqualTo("{exempt:false,rules:[wall],excepted:[]}");
    assertThat(explain("'path': '/other', 'roles': ['vip']")).contains("rules:[],excepted:[wall]");
    assertThat(explain(terms + ", 'address': '10.0.0.1'")).contains("rules:[terms]");
    assertThat(explain(terms)).contains("rules:[]");
    assertThat(explain("'path': '/health'")).contains("exempt:true");
    assertThat(explain("'path': '/weir/api/state'")).contains("exempt:true");
  }

  private String explain(String fields) {
    return operator.does("explain", "{" + fields + "}").toString().replace("\"", "");
  }
}
