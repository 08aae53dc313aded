package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A second request with a ticket overtakes the first, before each of its calls to the store. */
class TicketRaceTest {
  private final Site site = new Site("by: global", "limit: 1/min paced", "fallback: waiting-room");

  @AfterEach
  void close() {
    site.weir.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void oneOfTheTwoComesIn(int call) {
    site.send(get("/"));
    String ticket = site.send(get("/")).headers().get("Weir-Ticket");
    site.send(get("/")); // whose turn leaves no permit for a newcomer
    site.clock.advance(Duration.ofMinutes(1));
    List<Integer> statuses = new ArrayList<>();
    Runnable show = () -> statuses.add(site.status(get("/").with("Weir-Ticket", ticket)));
    var calls = new AtomicInteger();
    site.provider.opened.fault =
        () -> {
          if (calls.incrementAndGet() == call) {
            show.run();
          }
        };

    show.run();

    assertThat(statuses).containsExactlyInAnyOrder(200, 429);
  }
}
