package dev.weir.memory;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.store.StoreException;
import dev.weir.testing.Site;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shared store that fails in the middle of a request, or more than once. */
class SuddenOutageTest {
  private Site site;

  private void start(String... settings) {
    site = new Site(Weir.builder().storeTimeout(Duration.ofMinutes(1)), settings);
  }

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void failAfter(int calls) {
    var left = new AtomicInteger(calls);
    site.provider.opened.fault =
        () -> {
          if (left.decrementAndGet() < 0) {
            throw new StoreException("lost");
          }
        };
  }

  private boolean isDown() {
    return site.weir.control().isStoreDown();
  }

  @Test
  void theStoreIsPickedUpAfterEachOutage() {
    start("namespace: shop", "limit: 100/h");
    for (int outage = 0; outage < 2; outage++) {
      failAfter(0);
      site.send(get("/"));
      assertThat(isDown()).isTrue();

      failAfter(Integer.MAX_VALUE);
      until("the store is back", () -> !isDown());
      until("the probe has ended", () -> !isProbing());
    }
  }

  private static boolean isProbing() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("weir-probe"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aHolderWhoseTicketHasBeenCheckedComesIn(int calls) {
    start("namespace: shop", "by: global", "limit: 1/min paced", "fallback: waiting-room");
    site.send(get("/"));
    String ticket = site.send(get("/")).headers().get("Weir-Ticket");
    site.clock.advance(Duration.ofMinutes(1));
    failAfter(calls);

    assertThat(site.status(get("/").with("Weir-Ticket", ticket))).isEqualTo(200);
    assertThat(isDown()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void theLastStrikeIsStillRefused(int calls) {
    start("namespace: shop", "limit: 1/h", "ban: 1d", "ban-after: 2");
    site.send(get("/"));
    site.send(get("/"));
    site.clock.advance(Duration.ofSeconds(1));
    failAfter(calls);

    assertThat(site.status(get("/"))).isEqualTo(429);
    assertThat(isDown()).isTrue();
  }
}
