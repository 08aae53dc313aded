package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.control.Control;
import dev.weir.store.Shelves;
import dev.weir.store.Time;
import dev.weir.testing.Logs;
import dev.weir.testing.MapShelves;
import dev.weir.testing.MapStore;
import dev.weir.testing.Site;
import java.util.Arrays;

/** What a node finds in a shared store, where anything may have been written. */
final class StoredValues {
  private static final Shelves.Shelf OVERRIDES = new Shelves.Shelf("overrides", 100, 1 << 20);

  private StoredValues() {}

  /**
   * A key, a line break and the stored value. A node starts, serves and logs whole lines whatever
   * they are. And if it takes them from an operator, the next node reads back the same.
   */
  static void overrides(byte[] input) {
    String[] lines = (new String(input, UTF_8) + "\n\n").split("\n", 4);
    int valueAt = Math.min(lines[0].getBytes(UTF_8).length + 1, input.length);
    var shelves = new MapShelves(Time.system());
    shelves.put(OVERRIDES, lines[0], Arrays.copyOfRange(input, valueAt, input.length), null);
    try (var logs = new Logs()) {
      Site site = node(shelves);
      try (Weir weir = site.weir) {
        Requests.assertWellFormed(site.send(get("/")));
        weir.control().overrides().forEach(weir.control()::problem);
        if (takes(weir.control(), lines)) {
          try (Weir next = node(shelves).weir) {
            assertThat(next.control().overrides()).isEqualTo(weir.control().overrides());
          }
        }
      }
      assertThat(String.join("", logs.lines())).doesNotContainPattern("\\p{Cntrl}");
    }
  }

  private static boolean takes(Control control, String[] lines) {
    try {
      control.override(lines[0], lines[1], lines[2]);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static Site node(MapShelves shelves) {
    var provider = new MapStore.Provider();
    provider.shelves = shelves;
    return new Site(
        provider,
        Weir.builder(),
        "namespace: shop",
        "store-timeout: 1min",
        "rules.api.match: /*",
        "rules.api.limit: 10/s",
        "rules.api.plan: header:Plan",
        "rules.api.plans.pro: 100/s",
        "rules.api.concurrency: 4",
        "rules.api.breaker: on");
  }
}
