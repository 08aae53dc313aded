package dev.weir.engine;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.concurrency.FinishingRequests;
import dev.weir.store.Time;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.wait.Waiters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  private static FakeRequest keyed(String path, String address, String key) {
    return get(path).from(address).with("Key", key);
  }

  /** Returns which of these has lost its place, once one has. */
  private static int loser(List<FutureTask<Answer>> waiting) {
    until("one is refused", () -> waiting.stream().anyMatch(FutureTask::isDone));
    return waiting.stream().map(FutureTask::isDone).toList().indexOf(true);
  }

  private List<FutureTask<Answer>> fillQueue(String... addressesAndKeys) {
    site = new Site("by: header:Key", "limit: 99/h", "concurrency: 1", "wait: 1h", "queue: 4");
    site.send(get("/"));
    return Stream.of(addressesAndKeys)
        .map(each -> each.split(" ", 2))
        .map(each -> start(keyed("/", each[0], each[1])))
        .toList();
  }

  @Test
  void madeUpKeysDoNotKeepAnotherAddressOut() {
    var waiting = fillQueue("a 1", "a 2", "a 3", "a 4");

    assertThat(start(keyed("/", "b", "ann"))).isNotDone();
    assertThat(loser(waiting)).isEqualTo(3);
  }

  @Test
  void aNewKeyTakesNothingFromAnAddressThatHasNoMore() {
    var waiting = fillQueue("b ann", "b ann", "a 1", "a 2");

    assertThat(start(keyed("/", "a", "3"))).isDone();
    assertThat(waiting).noneMatch(FutureTask::isDone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "elsewhere"})
  void behindOneAddressTheBusiestKeyGivesWay(String newcomer) {
    var waiting = fillQueue("gateway ann", "gateway ann", "gateway ann", "gateway bob");

    assertThat(start(keyed("/", newcomer, "cy"))).isNotDone();
    assertThat(loser(waiting)).isEqualTo(2);
  }

  @Test
  void soDoesOneKeyThatComesFromManyAddresses() {
    var waiting = fillQueue("a ann", "b ann", "c ann", "d ann");

    assertThat(start(keyed("/", "e", "bob"))).isNotDone();
    assertThat(loser(waiting)).isEqualTo(3);
  }

  @Test
  void aFloodAtOneRuleDoesNotUseUpMaxWaiting() {
    site =
        new Site(
            "max-waiting: 3",
            "rules.a.match: /a",
            "rules.a.concurrency: 1",
            "rules.a.wait: 1h",
            "rules.a.queue: 3",
            "rules.b.match: /b",
            "rules.b.concurrency: 1",
            "rules.b.wait: 1h");
    site.send(get("/a"));
    site.send(get("/b"));
    var waiting = Stream.generate(() -> start(get("/a"))).limit(3).toList();

    assertThat(start(get("/b").from("198.51.100.1"))).isNotDone();
    assertThat(loser(waiting)).isEqualTo(2);
    assertThat(site.weir.rule("a").waiting()).isEqualTo(2);
    assertThat(site.weir.rule("b").waiting()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"8s, 64", "1h, 8"})
  void oneSenderLeavesTurnsOfASharedLimitOnceThereIsAnother(String wait, int queue) {
    site = new Site("by: global", "limit: 1/s paced", "wait: " + wait, "queue: " + queue);
    site.send(get("/"));
    FutureTask<Answer> other = start(get("/").from("198.51.100.1"));
    site.clock.advance(Duration.ofSeconds(1));
    until("it has passed", other::isDone);

    for (int i = 0; i < 10; i++) {
      var unused = start(get("/"));
    }

    assertThat(site.weir.rule("default").waiting()).isEqualTo(6);
    assertThat(start(get("/").from("198.51.100.2"))).isNotDone();
    assertThat(start(get("/").from("198.51.100.3"))).isNotDone();
  }

  @Test
  void madeUpKeysLeaveOthersTheirWaitForAClosingSocket() {
    site = new Site("limit: 1/h");
    var finishing = new FinishingRequests("chat", 1, new Waiters(Time.of(site.clock)));

    assertThat(
            IntStream.range(0, 20).filter(i -> finishing.beginWait("key" + i, "a", false) != null))
        .hasSize(12);
    assertThat(finishing.beginWait("ann", "b", false)).isNotNull();
  }
}
