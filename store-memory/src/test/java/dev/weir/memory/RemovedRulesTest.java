package dev.weir.memory;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Time;
import dev.weir.testing.Threads;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The table of a rule or period that is gone is dropped, but only once its usage has run out. */
class RemovedRulesTest {
  /** The exhausted clients that fit the budget, in a table that shares it with no other. */
  private static final long ALONE = 1800;

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final MemoryStore store =
      new MemoryStore(new MemoryBudget(OptionalLong.empty(), 300_000), Time.of(clock));
  private final Counter api = counter("api", 60);

  private static Counter counter(String rule, int minutes) {
    return new Counter(rule, Limit.of(1, ofMinutes(minutes)), ZoneOffset.UTC);
  }

  private boolean takes(Counter counter, String client) {
    return store.charge(new Charge(counter, client, 1));
  }

  private static boolean takes(Consumer<Charge> direct, Counter counter, String client) {
    var charge = new Charge(counter, client, 1);
    direct.accept(charge);
    return charge.isTaken();
  }

  private long flood() {
    return IntStream.range(0, 5000).filter(i -> takes(api, "flood" + i)).count();
  }

  @Test
  void unusedTablesGiveUpTheirShareAtTheReload() {
    for (int minutes = 1; minutes <= 60; minutes++) {
      store.prepare(List.of(counter("api", minutes)));
    }
    assertThat(flood()).isGreaterThan(ALONE);
  }

  @Test
  void usedTablesGiveUpTheirShareOnceTheyHaveRunOut() {
    for (int minutes = 1; minutes <= 60; minutes++) {
      store.prepare(List.of(counter("api", minutes)));
      takes(counter("api", minutes), "ann");
    }
    clock.advance(ofHours(1));
    assertThat(flood()).isGreaterThan(ALONE);
  }

  @Test
  void aRuleWithoutClientsKeepsItsShare() {
    store.prepare(List.of(api, counter("quiet", 60)));
    assertThat(flood()).isLessThan(ALONE);
  }

  @Test
  void aRestoredRuleFindsItsUsage() {
    Counter login = counter("login", 60);
    store.prepare(List.of(api, login));
    takes(login, "ann");
    store.prepare(List.of(api));
    clock.advance(ofMinutes(59));
    flood();

    store.prepare(List.of(api, login));

    assertThat(takes(login, "ann")).isFalse();
  }

  @Test
  void aCallerThatHoldsARemovedRuleSharesItsUsageWithTheRestoredOne() {
    Consumer<Charge> held = store.direct(api);
    store.prepare(List.of());

    assertThat(takes(held, api, "ann")).isTrue();
    assertThat(takes(held, api, "ann")).isFalse();
    store.prepare(List.of(api));
    assertThat(takes(store.direct(api), api, "ann")).isFalse();
  }

  @Test
  void nobodyIsOverOrTurnedAwayWhileTablesAreDropped() {
    var admitted = new AtomicInteger();
    var turnedAway = new AtomicInteger();
    for (int round = 0; round < 30; round++) {
      clock.advance(ofHours(1));
      Threads.together(
          4,
          thread -> {
            for (int rule = 0; rule < 300; rule++) {
              var charge = new Charge(counter("rule" + rule, 60), "ann", 1);
              if (thread == 0) {
                store.prepare(List.of());
              } else {
                store.direct(charge.counter()).accept(charge);
              }
              admitted.addAndGet(charge.isTaken() ? 1 : 0);
              turnedAway.addAndGet(charge.isUnavailable() ? 1 : 0);
            }
          });
    }
    assertThat(admitted).hasValue(30 * 300);
    assertThat(turnedAway).hasValue(0);
  }
}
