package dev.weir.it.http;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Held;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Whom a breaker opens for, where Weir stands in front of the sign-in. */
@TestInstance(PER_CLASS)
public abstract class BreakerClientsSpec {
  private static final List<String> FAILURES =
      List.of("unavailable", "unmapped", "error", "timeout", "broken-stream");

  private static final String RULE =
      "  %1$s: {match: header:Test-Rule=%1$s, concurrency: 9, breaker: {minimum-calls: 2, open-for: 1h}}\n";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    String rules =
        Stream.concat(FAILURES.stream(), Stream.of("anonymous", "outage"))
            .map(RULE::formatted)
            .collect(joining("", "trusted-proxies: 127.0.0.1\nrules:\n", ""));
    app = deployer.deploy(deployer.bareWar().readings().yaml(rules));
  }

  private Call call(String rule, String way, String address) {
    return app.get("/ends/" + way).header("Test-Rule", rule).header("X-Forwarded-For", address);
  }

  private void fail(Call call) throws IOException {
    new Held(app, call).started().drain();
    app.awaitLoad("");
  }

  @ParameterizedTest
  @FieldSource("FAILURES")
  void aUserIsOneClientAtAnyAddress(String way) throws IOException {
    fail(call(way, way, "10.0.0.1").user("ann"));
    fail(call(way, way, "10.0.0.2").user("ann"));

    assertThat(call(way, "now", "10.0.0.3").user("ann").send().retryAfter()).isGreaterThan(3000);
    assertThat(call(way, "now", "10.0.0.1").user("bob").status()).isEqualTo(200);
    assertThat(call(way, "now", "10.0.0.1").status()).isEqualTo(200);
  }

  @Test
  void anAddressThatFailsLocksOutNoneOfItsUsers() throws IOException {
    fail(call("anonymous", "unavailable", "10.0.0.1"));
    fail(call("anonymous", "unmapped", "10.0.0.1"));

    assertThat(call("anonymous", "now", "10.0.0.1").status()).isEqualTo(503);
    assertThat(call("anonymous", "now", "10.0.0.1").user("ann").status()).isEqualTo(200);
    assertThat(call("anonymous", "now", "10.0.0.2").status()).isEqualTo(200);
  }

  @Test
  void twoUsersAtOneAddressOpenItForAll() throws IOException {
    fail(call("outage", "unavailable", "10.0.0.1").user("ann"));
    fail(call("outage", "unavailable", "10.0.0.1").user("bob"));

    assertThat(call("outage", "now", "10.0.0.2").status()).isEqualTo(503);
  }
}
