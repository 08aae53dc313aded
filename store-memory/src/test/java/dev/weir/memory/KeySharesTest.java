package dev.weir.memory;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.rule.Limit;
import dev.weir.shared.SharedStore;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.testing.Logs;
import dev.weir.testing.MapStore;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One address's share of any shared store. */
class KeySharesTest {
  private static final String FLOODER = "203.0.113.9";

  /** So small that every key is in the sample, and the counts are exact. */
  private static final long LIMIT = 400_000;

  private static final Counter API = new Counter("api", Limit.of(5, ofHours(1)), ZoneOffset.UTC);

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final Time time = Time.of(clock);
  private final MapStore rows = new MapStore(time);
  private Store.Room room = new Store.Room(LIMIT, LIMIT);

  @AutoClose private final Logs logs = new Logs();

  @AutoClose
  private final Store store =
      new SharedStore(
          new Server(),
          new MemoryStore(new MemoryBudget(OptionalLong.empty(), 1 << 24), time),
          ofMinutes(1),
          time);

  private final class Server implements RemoteStore {
    @Override
    public CompletableFuture<Boolean> send(Action action, Charge... charges) {
      if (action == Action.REFUND) {
        rows.refund(charges);
        return CompletableFuture.completedFuture(true);
      }
      boolean fit = rows.charge(charges);
      if (action == Action.READ) {
        rows.refund(charges);
      }
      return CompletableFuture.completedFuture(fit);
    }

    @Override
    public Room room() {
      return room;
    }
  }

  private Charge charge(String address, String client, long cost) {
    Charge charge = new Charge(API, client, cost).from(address);
    store.charge(charge);
    return charge;
  }

  private long flood(String prefix, int keys) {
    return IntStream.range(0, keys).filter(i -> charge(FLOODER, prefix + i, 1).isTaken()).count();
  }

  @Test
  void anAddressWithItsShareKeepsItsKeysAndGetsNoMoreUntilSomeRunOut() {
    charge(FLOODER, "first", 1);
    clock.advance(ofMinutes(10));
    assertThat(flood("k", 2000)).isBetween(800L, 1000L);

    Charge refused = charge(FLOODER, "late", 1);
    assertThat(refused.hasTooManyKeys()).isTrue();
    assertThat(charge(FLOODER, "k0", 1).isTaken()).isTrue();
    assertThat(charge("192.0.2.1", "other", 1).isTaken()).isTrue();
    assertThat(charge(null, "from Java", 1).isTaken()).isTrue();
    assertThat(logs.lines()).singleElement().asString().contains("\"api\"", "more memory");

    assertThat(Duration.of(refused.retryIn(), ChronoUnit.MICROS)).isEqualTo(ofMinutes(50));
    clock.advance(ofMinutes(50));
    assertThat(charge(FLOODER, "late", 1).isTaken()).isTrue();
  }

  @Test
  void keysThatAreKeptAliveStillCount() {
    long held = flood("k", 2000);
    clock.advance(ofMinutes(50));
    assertThat(flood("k", 2000)).isEqualTo(held);
    clock.advance(ofMinutes(20));

    assertThat(flood("more", 10)).isZero();
  }

  @Test
  void keysThatAreGivenBackDoNot() {
    IntStream.range(0, 2000).forEach(i -> store.refund(charge(FLOODER, "k" + i, 1)));

    assertThat(flood("more", 500)).isEqualTo(500);
  }

  @Test
  void whatOtherNodesHaveWrittenLeavesLessButAlwaysASmallPart() {
    room = new Store.Room(LIMIT, 0);

    assertThat(flood("k", 2000)).isBetween(90L, 110L);
  }

  @Test
  void aStoreThatTellsNothingHasRoomForTheKeysOfAGateway() {
    room = null;

    assertThat(flood("k", 80_000)).isEqualTo(80_000);
  }
}
