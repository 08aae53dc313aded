package dev.weir.memory;

import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.store.Time;
import dev.weir.testing.MapShelves;
import dev.weir.testing.MapStore;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LastWriteTest {
  private final MapShelves shelves = new MapShelves(Time.of(new FakeClock(Instant.EPOCH)));
  private final Site reader = node();

  private Site node() {
    var provider = new MapStore.Provider();
    provider.shelves = shelves;
    String[] settings =
        Requests.settings(
            "namespace: shop", "store-timeout: 20s", "match: /a/*", "fallback: cache");
    return new Site(provider, Weir.builder(), settings);
  }

  @AfterEach
  void close() {
    reader.weir.close();
  }

  @Test
  void manyCallersOfOneUrlAskForItsLastWriteOnce() {
    for (int i = 0; i < 100; i++) {
      reader.serve(passing("/a/b").from("192.0.2." + i), Page.ok("page"));
    }
    reader.clock.advance(Duration.ofSeconds(1));
    int before = shelves.calls();

    for (int i = 0; i < 100; i++) {
      assertThat(reader.send(refused("/a/b").from("192.0.2." + i)).body()).isEqualTo("page");
    }

    // A look for overrides may come between.
    assertThat(shelves.calls() - before).isLessThan(10);
  }

  @Test
  void aStoreThatDoesNotAnswerIsLeftAloneForAWhile() {
    for (int i = 0; i < 100; i++) {
      reader.serve(passing("/a/" + i), Page.ok("page"));
    }
    reader.clock.advance(Duration.ofSeconds(1));
    var asked = new AtomicInteger();
    shelves.fault =
        () -> {
          asked.incrementAndGet();
          throw new IllegalStateException("no answer");
        };

    for (int i = 0; i < 100; i++) {
      assertThat(reader.send(refused("/a/" + i)).body()).isEqualTo("page");
    }
    assertThat(asked).hasValueBetween(1, 10); // Looks for overrides may come between.

    int before = asked.get();
    reader.clock.advance(Duration.ofSeconds(2));
    reader.send(refused("/a/0"));
    assertThat(asked).hasValueGreaterThan(before);
  }

  @Test
  void aReplayDuringAnothersCheckGetsNoOverwrittenEntry() {
    reader.serve(passing("/a/b"), Page.ok("before"));
    Site writer = node();
    writer.clock.advance(Duration.ofSeconds(1));
    writer.serve(costing(0, "POST /a/b"), Page.ok("done"));
    writer.weir.close();
    reader.clock.advance(Duration.ofMinutes(5));
    var isFirst = new AtomicBoolean(true);
    var meanwhile = new AtomicInteger();
    shelves.fault =
        () -> {
          if (isFirst.getAndSet(false)) {
            meanwhile.set(reader.status(refused("/a/b")));
          }
        };

    assertThat(reader.status(refused("/a/b"))).isEqualTo(429);
    assertThat(meanwhile).hasValue(429);
  }
}
