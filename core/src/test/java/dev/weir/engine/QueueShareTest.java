package dev.weir.engine;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class QueueShareTest {
  private Site site;

  @AfterEach
  void wakeAll() {
    site.weir.close();
  }

  /** Returns once the request waits or has been answered. */
  private FutureTask<Answer> start(FakeRequest request) {
    var task = new FutureTask<>(() -> site.send(request));
    var thread = new Thread(task);
    thread.start();
    until("it waits", () -> thread.getState() == Thread.State.TIMED_WAITING || task.isDone());
    return task;
  }

  @Test
  void aRequestThatLosesItsPlaceSpendsNoTurnOfASharedLimit() {
    site = new Site("by: global", "limit: 1/s paced", "wait: 60s", "queue: 10");
    site.send(get("/"));
    List<FutureTask<Answer>> all = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      all.add(start(get("/")));
    }
    for (int i = 1; i <= 9; i++) {
      all.add(start(get("/").from("198.51.100." + i)));
      int refused = i;
      until("one is refused", () -> all.stream().filter(FutureTask::isDone).count() == refused);
    }

    assertThat(site.weir.rule("default").waiting()).isEqualTo(10);
    assertThat(site.weir.rule("default").tryAcquire("any", 0).resetAfter())
        .as("one request has passed and ten wait")
        .isEqualTo(Duration.ofSeconds(11));
  }

  @Test
  void withoutAnAddressAWaitLiftsNoLimitByAField() throws Exception {
    site =
        new Site(
            "rules.slots.match: /*",
            "rules.slots.concurrency: 1",
            "rules.slots.wait: 10s",
            "rules.login.match: /login",
            "rules.login.by: form:user",
            "rules.login.limit: 1/h");
    site.send(login()).end();
    Answer unqueued = site.send(login());
    unqueued.end();
    assertThat(unqueued.status()).isEqualTo(429);

    Answer running = site.send(get("/").fromNowhere());
    FutureTask<Answer> queued = start(login());
    running.end();

    assertThat(queued.get().status()).isEqualTo(429);
  }

  private static FakeRequest login() {
    return new FakeRequest("POST /login").fromNowhere().form("user=ann");
  }
}
