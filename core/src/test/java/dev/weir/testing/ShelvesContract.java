package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.FakeClock;
import dev.weir.shared.SharedStore;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store's shelves must do. A store's test extends this, and opens the store. */
public abstract class ShelvesContract {
  private static final Shelf THREE = new Shelf("three", 3, 100_000);
  private static final Shelf LARGE = new Shelf("large", 100, 8 << 20);

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-07T12:00:00Z"));
  private Store store;
  private Shelves shelves;

  /** Opens an empty store that goes by this time. */
  protected abstract Store open(Time time);

  @BeforeEach
  void openStore() {
    Time time = Time.of(clock);
    store = new SharedStore(open(time), new MapStore(time), ofMinutes(1), time);
    shelves = store.shelves();
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void aValueIsKeptReplacedAndRemoved() {
    assertThat(shelves.get(THREE, "a")).isNull();
    assertThat(shelves.all(THREE)).isEmpty();
    shelves.remove(THREE, "a");

    put("a", null);
    put("b", null);
    shelves.put(THREE, "a", new byte[] {7}, null);
    assertThat(shelves.get(THREE, "a")).containsExactly(7);

    shelves.remove(THREE, "a");
    shelves.remove(THREE, "unknown");
    assertThat(shelves.get(THREE, "a")).isNull();
    assertThat(shelves.all(THREE)).containsOnlyKeys("b");
  }

  @Test
  void anyKeyAndAnyBytesComeBackAsTheyWere() {
    var large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    shelves.put(LARGE, "", large, null);
    shelves.put(LARGE, "þtotal {ÿ} 水", new byte[0], null);

    assertThat(Arrays.equals(shelves.get(LARGE, ""), large)).isTrue();
    assertThat(shelves.get(LARGE, "þtotal {ÿ} 水")).isEmpty();
    assertThat(shelves.all(LARGE)).containsOnlyKeys("", "þtotal {ÿ} 水");
  }

  @Test
  void eachValueHasItsOwnLife() {
    put("a", ofMinutes(1));
    put("b", null);
    put("c", ChronoUnit.FOREVER.getDuration());

    clock.advance(ofMillis(59_999));
    assertThat(shelves.get(THREE, "a")).asString(UTF_8).isEqualTo("a");
    clock.advance(ofMillis(1));
    assertThat(shelves.get(THREE, "a")).isNull();
    clock.advance(ofDays(9999));
    assertThat(shelves.all(THREE)).containsOnlyKeys("b", "c");

    put("b", ofMinutes(1));
    put("c", Duration.ZERO);
    clock.advance(ofMinutes(1));
    assertThat(shelves.all(THREE)).isEmpty();
  }

  @Test
  void theValuePutLongestAgoMakesRoom() {
    put("c", null);
    put("b", ofMinutes(9));
    put("a", ofMinutes(1));
    put("c", null);
    shelves.get(THREE, "b");

    put("d", ofMinutes(1));

    assertThat(shelves.all(THREE)).containsOnlyKeys("a", "c", "d");
  }

  @Test
  void valuesWhoseLifeIsOverGoBeforeOlderOnes() {
    put("kept", null);
    for (int i = 0; i < 10; i++) {
      put("passing" + i, ofMinutes(1));
      clock.advance(ofMinutes(1));
    }
    assertThat(shelves.all(THREE)).containsOnlyKeys("kept");
  }

  @Test
  void bytesAreBoundedAndComeBackWithTheirValues() {
    for (int i = 0; i < 20; i++) {
      shelves.put(THREE, "k" + i / 2, new byte[35_000], null);
    }
    assertThat(shelves.all(THREE)).containsOnlyKeys("k8", "k9");

    shelves.remove(THREE, "k9");
    shelves.put(THREE, "last", new byte[35_000], null);
    assertThat(shelves.all(THREE)).containsOnlyKeys("k8", "last");
  }

  @Test
  void aValueThatCanNeverFitFailsAndChangesNothing() {
    put("a", null);

    assertThatThrownBy(() -> shelves.put(THREE, "a", new byte[100_001], null))
        .isInstanceOf(StoreException.class);

    assertThat(shelves.get(THREE, "a")).asString(UTF_8).isEqualTo("a");
  }

  @Test
  void aBusyShelfKeepsItsBoundsAndLeavesOthersAlone() {
    put("kept", null);

    Threads.together(
        8,
        caller -> {
          byte[] own = {(byte) caller};
          for (int i = 0; i < 40; i++) {
            shelves.put(LARGE, caller + "/" + i, own, ofMinutes(9));
            assertThat(shelves.get(LARGE, caller + "/" + i)).isIn(own, null);
            assertThat(shelves.get(THREE, "kept")).asString(UTF_8).isEqualTo("kept");
          }
        });

    assertThat(shelves.all(LARGE)).hasSize(100);
  }

  private void put(String key, Duration life) {
    shelves.put(THREE, key, key.getBytes(UTF_8), life);
  }
}
