package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Held;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Undeploying leaves nothing in the container's JVM. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class LifecycleSpec {
  private static final String RULES =
      """
      headers: x-ratelimit, ietf
      rules:
        window: {match: /*, limit: 2/h, fallback: class:dev.weir.it.app.ApologyResponder}
        bucket: {match: /*, limit: 1/h burst 9, by: user + header:X-Key + query:q}
        slots:  {match: /*, concurrency: auto, wait: 1s, breaker: {slow-call: 1h}}
        flow:   {match: /*, concurrency: 9, concurrency-per-client: 9, bandwidth: 1MB/s}
        load:   {match: /*, shed-above: cpu 90%, mode: shadow}
        calls:  {match: /calls, concurrency: 1, concurrency-per-client: 9, wait: 1h}
      """;

  @Test
  void tenRedeploymentsLeaveNoThreadAndNoClassLoader(Deployer deployer) {
    var apps = new ArrayList<App>();
    for (int i = 0; i < 10; i++) {
      apps.add(useAndUndeploy(deployer.deploy(deployer.war().contextPath("/shop").yaml(RULES))));
    }

    assertThat(deployer.server().foreignThreads()).isEmpty();
    assertThat(apps).noneMatch(App::isLoaded);
    assertThat(apps.get(0).log()).doesNotContain("memory leak");
  }

  @Test
  void aFailedDeploymentLeavesNoThread(Deployer deployer) {
    deployer.failureOf(deployer.war().yaml(RULES + "  broken: {match: /*, limit: many}"));

    assertThat(deployer.server().foreignThreads()).isEmpty();
  }

  @Test
  void undeployingRefusesAllWaiters(Deployer deployer) throws IOException {
    App app =
        deployer.deploy(
            """
            rules:
              slot: {match: /slot, concurrency: 1, wait: 1h}
              turn: {match: /turn, limit: 1/h paced, wait: 2h}
            """);
    app.startCall("slot");
    assertThat(app.get("/turn").status()).isEqualTo(200);
    var forSlot = new Held(app, app.get("/slot"));
    var forTurn = new Held(app, app.get("/turn"));
    app.awaitLoad("slot 1+1, turn 0+1");

    app.undeploy();

    assertThat(forSlot.answer().status()).isEqualTo(503);
    assertThat(forTurn.answer().status()).isEqualTo(503);
  }

  /** Last, since the thread stays. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theseChecksSeeARealLeak(Deployer deployer) {
    App app = deployer.deploy(deployer.war().listener("LeakingListener").yaml(RULES));

    assertThat(useAndUndeploy(app).isLoaded()).isTrue();
    assertThat(deployer.server().foreignThreads()).containsExactly("leaked on purpose");
  }

  private static App useAndUndeploy(App app) {
    Call call = app.get("/?q=1").user("ann").header("X-Key", "key");
    assertThat(call.statuses(3)).containsExactly(200, 200, 202);
    app.startCall("calls");
    app.awaitLoad("calls 1+0");
    app.undeploy();
    return app;
  }
}
