package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One filter, in front of a sign-in that wraps the request, and no {@code decides}. */
@TestInstance(PER_CLASS)
abstract class IdentitySpec {
  private static final String RULES =
      """
      headers: x-ratelimit, ietf
      rules:
        office:  {match: /office/*, by: header:X-Office, limit: 5/h, count: 200}
        front:   {match: /api/*, by: header:X-Office, limit: 5/h}
        account: {match: [/api/*, /office/*], by: user, except: role=admin, limit: 2/h}
        free:    {match: /free/* role=free, by: user, limit: 1/h}
        away:    {match: /away/*, by: attribute:org, limit: 2/d}
        loan:    {match: /loan/*, by: attribute:org, limit: 1/h, count: 403}
        login:   {match: /login, by: header:X-Office, limit: 2/h, count: 401}
        banned:  {match: /banned, by: header:X-Office, limit: 2/h, ban: 1h}
        body:    {match: /body, by: user + json:/id, limit: 1/h}
        cached:  {match: /cached, by: user, limit: 1/h, fallback: cache}
        lighter: {match: /light, by: user, limit: 1/h, fallback: proceed}
      """;

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app = deployer.deploy(war(deployer).yaml(RULES));
  }

  private static War war(Deployer deployer, String... initParams) {
    return deployer
        .bareWar()
        .weirFilter("weir", initParams)
        .filter("IdentityFilter")
        .filter("DetourFilter")
        .okServlet("/*");
  }

  private Call api(String office, String user) {
    return app.get("/api").header("X-Office", office).user(user);
  }

  @Test
  void eachUserHasItsOwnCountAndTheAdminIsFree() {
    assertThat(List.of("a", "b", "c", "d", "e", "f"))
        .map(name -> api(name, name).exhaust())
        .containsOnly(2);
    assertThat(api("g", "a").role("admin").exhaust()).isEqualTo(5);
  }

  @Test
  void theManualsGuardKeepsGuessesFromTheSignIn(Deployer deployer) throws IOException {
    String manual = Files.readString(Path.of("..", "..", "docs", "filter.md"));
    App api =
        deployer.deploy(war(deployer).yaml(manual.split("```yaml\n", 2)[1].split("```", 2)[0]));

    assertThat(api.get("/api/a").user("ann").statuses(30)).containsOnly(200);
    assertThat(api.get("/api/a").user("intruder").statuses(20)).containsOnly(401);
    assertThat(api.get("/api/a").user("ann").status()).isEqualTo(429);
  }

  @Test
  void aRuleThatMatchesARoleApplies() {
    assertThat(app.get("/free/a").user("ann").role("free").exhaust()).isEqualTo(1);
    assertThat(app.get("/free/a").user("bob").statuses(3)).containsOnly(200);
  }

  @Test
  void aRuleThatAReloadAddsSeesTheSignInsAttribute(Deployer deployer, @TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("weir.yaml"), "limit: 999/s");
    App edited = deployer.deploy(war(deployer).contextParam("weir.config", file.toString()));

    Files.writeString(file, "rules: {tenant: {match: /*, by: attribute:org, limit: 2/h}}");

    until("the edit applies", () -> edited.get("/").send().limit() == 2);
    assertThat(edited.get("/").attribute("org", "acme").exhaust()).isEqualTo(2);
    assertThat(edited.get("/").attribute("org", "zenith").exhaust()).isEqualTo(2);
  }

  @Test
  void theReadmesRulesWorkWithItsOneFilter(Deployer deployer) throws IOException {
    String readme = Files.readString(Path.of("..", "..", "README.md"));
    String rules = readme.split("```yaml\n", 2)[1].split("```", 2)[0];
    App shop = deployer.deploy(war(deployer).discovering().fakeClock().yaml(rules));

    assertThat(shop.get("/api/a").user("ann").exhaust()).isEqualTo(20);
    assertThat(shop.get("/api/a").user("bob").attribute("plan", "pro").exhaust()).isEqualTo(200);
    assertThat(shop.get("/api/a").user("ann").role("admin").status()).isEqualTo(200);
    assertThat(
            shop.post("/login")
                .user("intruder")
                .body("application/x-www-form-urlencoded", "username=ann")
                .statuses(6))
        .containsExactly(401, 401, 401, 401, 401, 429);
  }

  @Test
  void aRuleOfInitParamsWaitsForTheUserToo(Deployer deployer) {
    App own = deployer.deploy(war(deployer, "limit=2/h", "by=user"));

    assertThat(List.of("ann", "bob"))
        .map(name -> own.get("/").user(name).exhaust())
        .containsOnly(2);
  }

  @Test
  void decidesKeepsARuleAtItsFilter(Deployer deployer) {
    App pinned = deployer.deploy(war(deployer, "limit=2/h", "by=user", "decides=weir"));

    assertThat(List.of("ann", "bob"))
        .map(name -> pinned.get("/").user(name).exhaust())
        .containsExactly(2, 0);
  }

  @Test
  void exemptWaitsForTheRoleButLeavesALoginsGuardInFront(Deployer deployer) {
    App exempting = deployer.deploy(war(deployer).yaml(RULES + "exempt: role=root"));
    Call root = exempting.get("/api").header("X-Office", "a").user("ann").role("root");
    assertThat(root.statuses(7)).containsOnly(200);

    for (String path : List.of("/login", "/banned")) {
      Call call = exempting.get(path).header("X-Office", "a");
      assertThat(call.user("intruder").statuses(2)).containsOnly(401);
      // This answer could not be replaced afterwards.
      assertThat(call.header("Test-Detour", "complete").status()).isEqualTo(429);
    }
  }

  @Test
  void aRefusalGivesTheFrontsPermitsBackAndOneSetOfHeadersCoversBoth() {
    Call call = api("west", "carol");

    assertThat(call.send().list("RateLimit-Policy")).hasSize(2);
    assertThat(call.statuses(3)).containsExactly(200, 429, 429);
    assertThat(call.role("admin").exhaust()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"forward", "dispatch"})
  void aFilterInBetweenMayDispatchTheRequest(String detour) {
    Call call = api(detour, "one " + detour).header("Test-Detour", detour);

    assertThat(call.send().limit()).isEqualTo(2);
    assertThat(call.statuses(3)).containsExactly(200, 429, 429);
    assertThat(api(detour, "two " + detour).header("Test-Detour", detour).exhaust()).isEqualTo(2);
  }

  @Test
  void aSignInThatForwardsGivesALoginsGuardNothingBack() {
    Call call = app.get("/office").header("X-Office", "guessing").user("dave");

    assertThat(call.header("Test-Detour", "forward").statuses(5))
        .containsExactly(200, 200, 429, 429, 429);
    assertThat(call.role("admin").status()).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({"status, 401", "error, 401", "redirect, 302", "throw, 500"})
  void aRequestThatIsTurnedAwayIsCountedOnceAndThenRefused(String detour, int status) {
    Call call = app.get("/away").attribute("org", detour).header("Test-Detour", detour);

    assertThat(call.statuses(2)).containsOnly(status);
    Response refusal = call.send();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.retryAfter()).isPositive();
    assertThat(refusal.header("Location")).isNull();
  }

  @Test
  void aQuotaCountsAChallengeButDoesNotReplaceIt() {
    Call call = app.get("/away").attribute("org", "asked").header("Test-Detour", "challenge");

    assertThat(call.statuses(4)).containsOnly(401);
    assertThat(call.send().header("WWW-Authenticate")).startsWith("Basic");
    assertThat(call.header("Authorization", "Basic YTpi").status()).isEqualTo(429);
  }

  @Test
  void aRequestThatIsCompletedWithNoDispatchIsCounted() {
    Call call = app.get("/away").attribute("org", "async");

    assertThat(call.header("Test-Detour", "complete").status()).isEqualTo(401);

    until("it is counted", () -> used("away", "async") > 0);
    assertThat(call.exhaust()).isEqualTo(1);
  }

  private int used(String rule, String key) {
    return Integer.parseInt(app.get("/control/used?rule=" + rule + "&key=" + key).send().body());
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "error", "complete"})
  void itsStatusSettlesACount(String detour) {
    Call call = app.get("/loan").attribute("org", detour);

    assertThat(call.header("Test-Detour", detour).status()).isEqualTo(401);

    until("the permit is back", () -> call.header("Test-Status", "403").status() == 403);
    assertThat(call.status()).isEqualTo(429);
  }

  @Test
  void aKeyFromTheBodyLeavesTheBodyWhole() {
    Call call = app.post("/body").body("application/json", "{\"id\":1}");

    assertThat(call.user("ann").send().body()).isEqualTo("ok{\"id\":1}");
    assertThat(call.user("ann").status()).isEqualTo(429);
    assertThat(call.user("bob").status()).isEqualTo(200);
  }

  @Test
  void fallbacksWork() {
    Call cached = app.get("/cached").user("ann");
    Call lighter = app.get("/light").user("ann");

    assertThat(List.of(cached.send(), cached.send()))
        .map(r -> r.header("Weir-Fallback"))
        .containsExactly(null, "cache");
    assertThat(List.of(lighter.send(), lighter.send()))
        .map(Response::body)
        .containsExactly("ok", "degraded");
  }

  @Test
  void slotsAreHeldByUserAndComeBack(Deployer deployer) throws IOException {
    War war = deployer.bareWar().weirFilter("weir", "by=user", "concurrency-per-client=1");
    App slots = deployer.deploy(war.filter("IdentityFilter").servlet("EndingServlet", "/ends/*"));
    Held ann = new Held(slots, slots.get("/ends/plain").user("ann")).started();
    Held bob = new Held(slots, slots.get("/ends/plain").user("bob")).started();

    assertThat(slots.get("/ends/plain").user("ann").status()).isEqualTo(429);
    assertThat(List.of(ann.release(), bob.release())).map(Response::status).containsOnly(200);
    slots.awaitLoad("");
  }

  @Test
  void theDefaultServletIsCovered(Deployer deployer) {
    War war =
        deployer.bareWar().weirFilter("weir", "limit=2/h", "by=user").filter("IdentityFilter");
    App files = deployer.deploy(war.file("/a.txt", "text"));

    assertThat(List.of("ann", "bob"))
        .map(name -> files.get("/a.txt").user(name).exhaust())
        .containsOnly(2);
  }

  @Test
  void twoFiltersCountOnceAndTwoWeirsEachCount(Deployer deployer) {
    War war = war(deployer).weirFilter("second").listener("OwnWeirListener");
    App both = deployer.deploy(war.yaml("rules: {a: {match: /api/a, by: user, limit: 2/h}}"));

    assertThat(both.get("/api/a").user("ann").exhaust()).isEqualTo(2);
    assertThat(both.get("/api/a").user("bob").exhaust()).isEqualTo(2);
    assertThat(both.get("/api/b").user("cat").exhaust()).isEqualTo(3);
  }

  @Test
  void aFilterThatServesRequestsItselfIsLoggedOnce(Deployer deployer) {
    App serving = deployer.deploy(war(deployer, "limit=9/h", "by=user"));
    serving.get("/").header("Test-Detour", "status").send();
    serving.call("OPTIONS", "/").header("Test-Detour", "serve").send();
    assertThat(serving.log()).doesNotContain("LastFilter");

    serving.get("/").header("Test-Detour", "serve").statuses(2);

    assertThat(serving.log())
        .containsOnlyOnce("map dev.weir.servlet.LastFilter")
        .contains("decides = weir");
  }
}
