package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A flood of new clients on the memory store. */
@TestInstance(PER_CLASS)
abstract class MaxKeysSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            max-keys: 20
            rules:
              roomy: {match: /roomy, by: query:id, limit: 2/h}
              full:  {match: /full,  by: query:id, limit: 1/h}
            """);
  }

  private List<Integer> flood(String path) {
    return IntStream.range(0, 200).mapToObj(id -> app.get(path + "?id=" + id).status()).toList();
  }

  @Test
  void anExhaustedClientIsNotForgiven() {
    Call call = app.get("/roomy?id=greedy");
    assertThat(call.exhaust()).isEqualTo(2);

    assertThat(flood("/roomy")).containsOnly(200);
    assertThat(call.status()).isEqualTo(429);
  }

  @Test
  void aRuleFullOfExhaustedClientsTurnsOnlyItsOwnNewcomersAway() {
    assertThat(flood("/full")).startsWith(200).endsWith(503).containsOnly(200, 503);

    assertThat(app.get("/full?id=0").status()).isEqualTo(429);
    assertThat(app.get("/roomy?id=newcomer").status()).isEqualTo(200);
  }
}
