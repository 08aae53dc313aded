package dev.weir.shared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Meter;
import dev.weir.store.Time;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

/** The spent quotas that a node keeps for an outage. */
class ExhaustedClientsTest {
  private static final Counter TWO = perHour(2);

  private final ExhaustedClients exhausted =
      new ExhaustedClients(Time.of(new FakeClock(Instant.EPOCH)));

  private static Counter perHour(int count) {
    return new Counter("api", Limit.of(count, Duration.ofHours(1)), ZoneOffset.UTC);
  }

  private void spendAll(String client) {
    var all = new Charge(TWO, client, 2);
    Meter meter = Meter.empty(TWO);
    meter.read(all, 0);
    meter.take(all);
    exhausted.record(all);
  }

  private boolean isKept(String client) {
    return exhausted.refuses(new Charge(TWO, client, 1));
  }

  @Test
  void aFloodIsCutOffAndFreesNobody() {
    long tooMany = Runtime.getRuntime().maxMemory() / 20_000;
    spendAll("ann");

    long clients = 0;
    do {
      spendAll("flood" + ++clients);
    } while (isKept("flood" + clients) && isKept("ann") && clients < tooMany);

    assertThat(isKept("ann")).isTrue();
    assertThat(clients).isBetween(1000L, tooMany - 1);
  }

  @Test
  void aQuotaStaysSpentUnderALowerLimitButNotUnderAHigherOne() {
    spendAll("ann");

    assertThat(exhausted.refuses(new Charge(perHour(1), "ann", 1))).isTrue();
    assertThat(exhausted.refuses(new Charge(perHour(3), "ann", 1))).isFalse();
  }
}
