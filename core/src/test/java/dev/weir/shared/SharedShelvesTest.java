package dev.weir.shared;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import dev.weir.testing.Logs;
import dev.weir.testing.MapStore;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A store whose shelves fail or hang, as its callers see it. */
class SharedShelvesTest {
  private static final Shelf SHELF = new Shelf("pages", 9, 9999);
  private static final Counter COUNTER =
      new Counter("api", Limit.of(9, Duration.ofHours(1)), ZoneOffset.UTC);
  private static final Duration AMPLE = Duration.ofMinutes(1);

  private final Time time = Time.system();
  private final MapStore real = new MapStore(time);
  @AutoClose private final Logs logs = new Logs();
  private Store store;

  private void open(Store shared, Duration timeout) {
    store = new SharedStore(shared, new MapStore(time), timeout, time);
  }

  @AfterEach
  void closingLeavesNoThread() {
    store.close();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(t -> t.getName().equals("weir-shelves"));
  }

  @Test
  void aStoreMayHaveNone() {
    var provider = new MapStore.Provider();
    provider.hasShelves = false;
    open(
        provider.open(new StoreSettings("map:", "shop", AMPLE, OptionalLong.empty(), time)), AMPLE);

    assertThat(store.shelves()).isNull();
    assertThat(store.forOneRequest().shelves()).isNull();
  }

  @Test
  void aFailureIsLoggedOnceWithoutItsMessageAndIsNoOutage() {
    open(real, AMPLE);
    real.shelves().fault =
        () -> {
          throw new LinkageError("hunter2");
        };

    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> store.shelves().all(SHELF)).isInstanceOf(StoreException.class);
    }

    assertThat(store.isDown()).isFalse();
    assertThat(logs.lines())
        .singleElement()
        .asString()
        .contains("pages", "LinkageError")
        .doesNotContain("hunter2");
  }

  @Test
  void inAnOutageTheShelvesAreNotAsked() {
    open(real, AMPLE);
    real.fault =
        () -> {
          throw new StoreException("lost");
        };
    store.charge(new Charge(COUNTER, "ann", 1));

    assertThat(store.isDown()).isTrue();
    assertThatThrownBy(() -> store.shelves().get(SHELF, "a")).isInstanceOf(StoreException.class);
    assertThat(real.shelves().calls()).isZero();

    real.fault = () -> {};
    until("it is back", () -> !store.isDown());
    assertThat(store.shelves().get(SHELF, "a")).isNull();
  }

  @Test
  void aRequestThatHasUsedUpItsTimeAsksNoMoreAndBeginsNoOutage() {
    open(real, Duration.ofMillis(100));
    var hang = new Semaphore(0);
    real.shelves().fault = hang::acquireUninterruptibly;
    Store request = store.forOneRequest();

    assertThatThrownBy(() -> request.shelves().get(SHELF, "a"))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("no answer");
    assertThatThrownBy(() -> request.shelves().get(SHELF, "a")).hasMessageContaining("used up");
    assertThat(request.charge(new Charge(COUNTER, "ann", 1))).as("decided locally").isTrue();

    assertThat(real.calls()).isZero();
    assertThat(store.isDown()).isFalse();
    hang.release();
  }
}
