package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.testing.Threads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Plans, counted statuses, bans and the waiting room. */
@TestInstance(PER_CLASS)
abstract class PolicySpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              api:
                match: /api
                by: user
                limit: 2/h
                plan: attribute:plan
                plans: {pro: 5/h, top: unlimited}
              staff:  {match: /staff,  by: user, limit: 1/h, plan: role, plans: {zoo: 4/h, admin: 2/h}}
              login:  {match: /login,  by: user, limit: 5/15min, count: 401}
              marked: {match: /marked, by: user, limit: 2/15min, count: marked}
              banned: {match: /banned, by: user, limit: 1/h, ban: 1d, ban-after: 2, fallback: proceed}
              room:   {match: /room,   by: global, limit: 6/h paced, fallback: waiting-room}
            """);
  }

  @Test
  void anUpgradeKeepsTheUsage() {
    Call call = app.get("/api").user("ann");

    assertThat(call.exhaust()).isEqualTo(2);
    assertThat(call.attribute("plan", "pro").exhaust()).isEqualTo(3);
    assertThat(call.attribute("plan", "top").send().weirHeaders()).isEmpty();
  }

  @Test
  void theFirstListedRoleIsThePlan() {
    assertThat(app.get("/staff").user("ann").role("admin").role("zoo").exhaust()).isEqualTo(4);
  }

  @Test
  void correctLoginsAreFreeAndParallelGuessesGetFiveTries() {
    Call login = app.post("/login").user("bob");
    for (int i = 0; i < 8; i++) {
      assertThat(login.status()).isEqualTo(200);
      awaitUsed("login", "bob", 0);
    }

    List<Integer> statuses = new CopyOnWriteArrayList<>();
    Threads.together(20, i -> statuses.addAll(login.header("Test-Status", "401").statuses(3)));

    assertThat(frequency(statuses, 401)).isEqualTo(5);
    assertThat(frequency(statuses, 429)).isEqualTo(55);
  }

  @Test
  void theApplicationMarksAFailureThatItAnswersWith200() {
    Call login = app.post("/marked").user("cat");

    assertThat(login.header("Test-Count", "yes").status()).isEqualTo(200);
    assertThat(login.status()).isEqualTo(200);
    awaitUsed("marked", "cat", 1);
    assertThat(login.header("Test-Count", "yes").statuses(2)).containsExactly(200, 429);
  }

  /** A permit comes back at the request's end, which may be a moment after its answer is here. */
  private void awaitUsed(String rule, String user, int permits) {
    Call usage = app.get("/control/used?rule=" + rule + "&key=" + user);
    until("the permit is back", () -> usage.send().body().equals("" + permits));
  }

  @Test
  void aBannedClientGetsThePlainRefusal() {
    Call call = app.get("/banned").user("dan");

    assertThat(List.of(call.send().body(), call.send().body())).containsExactly("ok", "degraded");
    Response banned = call.send();
    assertThat(banned.status()).isEqualTo(429);
    assertThat(banned.retryAfter()).isEqualTo(86_400);
    assertThat(banned.header("Weir-Fallback")).isNull();
  }

  @Test
  void aTicketInACookieOrAHeaderKeepsItsPlace() {
    Call call = app.get("/room");
    assertThat(call.status()).isEqualTo(200);

    Response page = call.header("Accept", "text/html").send();
    String ticket = page.header("Weir-Ticket");
    assertThat(page.status()).isEqualTo(429);
    assertThat(page.retryAfter()).isBetween(500L, 600L);
    assertThat(page.header("Weir-Fallback")).isEqualTo("waiting-room");

    Call withCookie = call.header("Cookie", page.header("Set-Cookie").split(";", 2)[0]);
    assertThat(List.of(withCookie.send(), call.header("Weir-Ticket", ticket).send()))
        .allSatisfy(again -> assertThat(again.body()).contains(ticket, "\"position\":1,"));
    assertThat(call.send().body()).contains("\"position\":2,");
  }
}
