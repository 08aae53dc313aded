package dev.weir.engine;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.testing.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.catalina.connector.ClientAbortException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.security.access.AccessDeniedException;

@Timeout(120)
class OverloadTest {
  private Site site;

  @AfterEach
  void wakeAll() {
    site.weir.close();
  }

  private Limiter rule(String name) {
    return site.weir.rule(name);
  }

  /** Starts work on another thread, and returns once that is parked. */
  private static <T> FutureTask<T> parked(Callable<T> work) {
    var task = new FutureTask<>(work);
    var thread = new Thread(task);
    thread.start();
    until("it waits", () -> thread.getState() == Thread.State.TIMED_WAITING || task.isDone());
    assertThat(task).isNotDone();
    return task;
  }

  private FutureTask<Answer> waiting(String path) {
    return parked(() -> site.send(get(path)));
  }

  @Test
  void aThrownDenialIsNoFailure() {
    site = new Site("breaker.minimum-calls: 1");
    site.send(get("/")).exchange().finish(Outcome.thrown(new AccessDeniedException()));
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void aFullBulkheadRefusesAndThatCostsNoPermit() {
    site = new Site("limit: 10/min", "concurrency: 1");
    Answer first = site.send(get("/"));
    Answer refused = site.send(get("/"));
    assertThat(refused.status()).isEqualTo(503);
    assertThat(refused.headers())
        .containsEntry("X-RateLimit-Remaining", "9")
        .containsKey("Retry-After");
    first.end();
    first.end();
    assertThat(site.status(get("/"))).isEqualTo(200);
    assertThat(site.status(get("/"))).isEqualTo(503);
  }

  @Test
  void waitersAreServedInOrderAndChargedOnce() throws Exception {
    site = new Site("limit: 10/min", "concurrency: 1", "wait: 10s", "queue: 3");
    Answer running = site.send(get("/"));
    List<FutureTask<Answer>> queue = List.of(waiting("/"), waiting("/"), waiting("/"));
    assertThat(site.status(get("/"))).as("the queue is full").isEqualTo(503);
    for (int i = 0; i < queue.size(); i++) {
      running.end();
      running = queue.get(i).get();
      assertThat(running.headers()).containsEntry("X-RateLimit-Remaining", "" + (8 - i));
      assertThat(rule("default").waiting()).isEqualTo(2 - i);
    }
    assertThat(rule("default").tryAcquire("192.0.2.1", 0).remaining()).isEqualTo(6);
  }

  @Test
  void aClientThatFillsTheQueueLosesItsNewestPlacesToOthers() throws Exception {
    site = new Site("limit: 10/min", "concurrency: 1", "wait: 10s", "queue: 4");
    Answer running = site.send(get("/"));
    List<FutureTask<Answer>> flood =
        List.of(waiting("/"), waiting("/"), waiting("/"), waiting("/"));
    Callable<Answer> other = () -> site.send(get("/").from("192.0.2.2"));

    FutureTask<Answer> first = parked(other);
    assertThat(flood.get(3).get().status()).isEqualTo(503);
    assertThat(site.status(get("/"))).as("the flood takes nothing back").isEqualTo(503);
    FutureTask<Answer> second = parked(other);
    assertThat(flood.get(2).get().status()).isEqualTo(503);
    assertThat(other.call().status()).as("with equal shares").isEqualTo(503);
    assertThat(rule("default").waiting()).isEqualTo(4);

    for (FutureTask<Answer> next : List.of(flood.get(0), flood.get(1), first, second)) {
      running.end();
      running = next.get();
      assertThat(running.status()).isEqualTo(200);
    }
    assertThat(rule("default").waiting()).isZero();
    assertThat(rule("default").tryAcquire("192.0.2.1", 0).remaining()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/s paced", "1/s"})
  void oneClientsWaitersDoNotKeepAnotherFromItsOwnPermit(String limit) throws Exception {
    site = new Site("limit: " + limit, "max-waiting: 2");
    Function<String, Callable<Boolean>> acquire =
        key -> () -> rule("default").tryAcquire(key, ofSeconds(9)).allowed();
    acquire.apply("flood").call();
    acquire.apply("other").call();
    FutureTask<Boolean> oldest = parked(acquire.apply("flood"));
    FutureTask<Boolean> newest = parked(acquire.apply("flood"));

    FutureTask<Boolean> other = parked(acquire.apply("other"));

    assertThat(newest.get()).isFalse();
    site.clock.advance(ofSeconds(1));
    assertThat(List.of(oldest.get(), other.get())).containsOnly(true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"concurrency: 1", "by: global; limit: 9/s; concurrency: 1"})
  void whereAllAreOneClientTheQueueForSlotsIsSharedByAddress(String settings) throws Exception {
    site = new Site((settings + "; wait: 9s; queue: 2").split("; "));
    site.send(get("/"));
    FutureTask<Answer> oldest = waiting("/");
    FutureTask<Answer> newest = waiting("/");

    FutureTask<Answer> other = parked(() -> site.send(get("/").from("192.0.2.2")));

    assertThat(newest.get().status()).isEqualTo(503);
    assertThat(List.of(oldest, other)).noneMatch(FutureTask::isDone);
  }

  @Test
  void aTurnThatIsLostWithItsPlaceIsGivenBack() throws Exception {
    site = new Site("limit: 1/s paced", "wait: 9s", "queue: 2");
    site.send(get("/"));
    site.send(get("/").from("192.0.2.2"));
    FutureTask<Answer> oldest = waiting("/");
    FutureTask<Answer> newest = waiting("/");

    FutureTask<Answer> other = parked(() -> site.send(get("/").from("192.0.2.2")));

    assertThat(newest.get().status()).isEqualTo(503);
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "2");
    assertThat(List.of(oldest, other)).noneMatch(FutureTask::isDone);
  }

  @Test
  void underStressEveryPlaceComesBack() {
    site = new Site("limit: 999999/min", "concurrency: 1", "wait: 1h", "queue: 3");
    Threads.together(
        8,
        thread -> {
          for (int i = 0; i < 2000; i++) {
            Answer answer = site.send(get("/").from("192.0.2." + Math.max(0, thread - 5)));
            assertThat(rule("default").waiting()).isBetween(0, 3);
            answer.end();
          }
        });
    assertThat(rule("default").waiting()).isZero();
    assertThat(rule("default").inFlight()).isZero();
  }

  @Test
  void oneDeadlineCoversThePermitAndTheSlot() throws Exception {
    site = new Site("limit: 10/min, 1/4s paced", "concurrency: 1", "wait: 10s");
    site.send(get("/"));
    FutureTask<Answer> waiter = waiting("/");
    site.clock.advance(ofSeconds(4));
    site.clock.advance(ofSeconds(6));
    assertThat(waiter.get().status()).isEqualTo(503);
    assertThat(rule("default").tryAcquire("192.0.2.1", 0).allowed()).isTrue();
    assertThat(rule("default").waiting()).isZero();
  }

  @Test
  void pacedRequestsStartAtTheirTurnsAndLateOnesAreRefusedAtOnce() throws Exception {
    site = new Site("limit: 5/s paced", "wait: 400ms");
    assertThat(site.status(get("/"))).isEqualTo(200);
    FutureTask<Answer> second = waiting("/");
    FutureTask<Answer> third = waiting("/");
    assertThat(site.status(get("/"))).isEqualTo(429);
    site.clock.advance(ofMillis(200));
    assertThat(second.get().status()).isEqualTo(200);
    assertThat(rule("default").waiting()).isEqualTo(1);
    site.clock.advance(ofMillis(200));
    assertThat(third.get().status()).isEqualTo(200);
  }

  @Test
  void aFullQueueReservesNoTurn() throws Exception {
    site = new Site("limit: 1/s burst 2", "wait: 1min", "queue: 1");
    site.send(get("/"));
    site.send(get("/"));
    FutureTask<Answer> waiter = waiting("/");
    for (int i = 0; i < 20; i++) {
      assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "2");
    }
    site.clock.advance(ofSeconds(2));
    assertThat(waiter.get().status()).isEqualTo(200);
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void maxWaitingIsSharedEquallyAndBoundsAllQueues() {
    site =
        new Site(
            "max-waiting: 4",
            "rules.a.match: /a",
            "rules.a.concurrency: 1",
            "rules.a.wait: 1s",
            "rules.b.match: /b",
            "rules.b.concurrency: 1",
            "rules.b.wait: 1s",
            "rules.b.queue: 4");
    for (String path : List.of("/a", "/b")) {
      site.send(get(path));
      assertThat(List.of(waiting(path), waiting(path))).noneMatch(FutureTask::isDone);
      assertThat(site.status(get(path))).isEqualTo(503);
    }
  }

  @Test
  void aWaiterHoldsNoOtherSlotEvenFromAnEarlierGate() throws Exception {
    site =
        new Site(
            "concurrency: 2",
            "rules.narrow.match: /*",
            "rules.narrow.concurrency: 1",
            "rules.narrow.wait: 1s");
    RequestHandler second = secondHandler("narrow");
    Callable<Exchange> both = throughBoth(second);
    Exchange running = both.call();
    FutureTask<Exchange> waiter = parked(both);
    assertThat(rule("default").inFlight()).isEqualTo(1);
    Answer other = site.send(get("/"));
    assertThat(other.status()).isEqualTo(200);
    running.finish(Outcome.of(200));
    assertThat(waiter.get().reply()).isNull();
    assertThat(rule("default").inFlight()).isEqualTo(2);
  }

  @Test
  void closingAndInterruptsWakeWaitersAndGiveTheirPermitsBack() throws Exception {
    site =
        new Site(
            "limit: 10/min",
            "concurrency: 1",
            "wait: 1h",
            "rules.p.match: /p",
            "rules.p.limit: 1/min paced",
            "rules.p.wait: 1h");
    site.send(get("/p"));
    Thread.currentThread().interrupt();
    assertThat(site.status(get("/"))).isEqualTo(503);
    assertThat(Thread.interrupted()).isTrue();
    List<FutureTask<Answer>> waiters = List.of(waiting("/"), waiting("/p"));
    site.weir.close();
    for (FutureTask<Answer> waiter : waiters) {
      assertThat(waiter.get().status()).isEqualTo(503);
    }
    assertThat(rule("default").tryAcquire("192.0.2.1", 0).remaining()).isEqualTo(9);
  }

  @Test
  void aClientsOwnConcurrencyComesFirstAndIsNeverWaitedFor() {
    site = new Site("limit: 10/min", "concurrency: 1", "concurrency-per-client: 1", "wait: 1h");
    Answer first = site.send(get("/"));
    site.clock.advance(ofSeconds(59));
    Answer refused = site.send(get("/"));
    assertThat(refused.status()).isEqualTo(429);
    assertThat(refused.headers())
        .containsEntry("X-RateLimit-Remaining", "9")
        .containsEntry("Retry-After", "1");
    first.end();
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void onlyTheServicesOwnFailuresOpenTheBreaker() {
    site =
        new Site(
            "breaker.minimum-calls: 2",
            "breaker.failure-rate: 100%",
            "rules.x.match: /x",
            "rules.x.mode: degrade");
    for (int i = 0; i < 20; i++) {
      site.send(get("/")).exchange().finish(Outcome.cutShort(new IOException("Broken pipe")));
      site.send(get("/"))
          .exchange()
          .finish(Outcome.thrown(new RuntimeException(new ClientAbortException())));
      site.send(get("/x")).exchange().finish(Outcome.of(503));
    }
    site.send(get("/")).exchange().finish(Outcome.of(500));
    assertThat(rule("default").isDegraded()).isFalse();
    site.send(get("/")).exchange().finish(Outcome.thrown(new BadRequestException()));
    assertThat(rule("default").isDegraded()).isTrue();
    site.clock.advance(ofSeconds(10));
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "20");
  }

  /** A backend client's, which only shares its simple name with one of Tomcat's. */
  private static final class BadRequestException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  @Test
  void proceedGoesOnWithoutTheSlotButWithTheOtherRules() {
    site =
        new Site(
            "concurrency: 1",
            "fallback: proceed",
            "rules.wide.match: /*",
            "rules.wide.concurrency: 2",
            "rules.wide.limit: 5/min");
    site.send(get("/"));
    Answer degraded = site.send(get("/"));
    assertThat(degraded.headers())
        .containsEntry("Weir-Fallback", "proceed")
        .containsEntry("X-RateLimit-Remaining", "3");
    assertThat(site.status(get("/"))).isEqualTo(503);
    degraded.end();
    assertThat(List.of(rule("default").inFlight(), rule("wide").inFlight())).containsExactly(1, 1);
  }

  @Test
  void aRequestThatIsAlreadyAnsweredIsCountedButHoldsAndWaitsForNothing() {
    site = new Site("limit: 1/s burst 2", "concurrency: 1", "wait: 1h");
    site.send(get("/"));
    RequestHandler handler = site.weir.handler(FrontEnd.named("front"));
    assertThat(handler.begin(get("/"), Phase.ANSWERED, Endpoint.PLAIN).reply()).isNull();
    assertThat(handler.begin(get("/"), Phase.ANSWERED, Endpoint.PLAIN).reply().status())
        .isEqualTo(429);
  }

  private Callable<Exchange> throughBoth(RequestHandler second) {
    return () -> {
      FakeRequest request = get("/");
      site.send(request);
      return second.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    };
  }

  private RequestHandler secondHandler(String decides) {
    return site.weir.handler(
        FrontEnd.named("second").with(List.of(new Parameter("decides", decides, "here"))));
  }

  @Test
  void aRuleThatIsMetAfterTheEndKeepsNoSlot() {
    site = new Site("concurrency: 5", "rules.view.match: /*", "rules.view.concurrency: 2");
    RequestHandler forward = secondHandler("view");
    FakeRequest request = get("/");
    site.send(request).end();
    forward.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    assertThat(rule("view").inFlight()).isZero();
  }

  @Test
  void aWaiterThatProceedsTakesItsEarlierSlotAgainAndItsWaitIsNoSlowCall() throws Exception {
    site =
        new Site(
            "concurrency: 2",
            "breaker.slow-call: 1s",
            "breaker.minimum-calls: 1",
            "rules.e.match: /*",
            "rules.e.concurrency: 1",
            "rules.e.wait: 5s",
            "rules.e.fallback: proceed");
    RequestHandler second = secondHandler("e");
    Callable<Exchange> both = throughBoth(second);
    both.call().listen(null).watch(OutputStream.nullOutputStream()).flush();
    FutureTask<Exchange> waiter = parked(both);
    site.clock.advance(ofSeconds(5));
    assertThat(waiter.get().isDegraded()).isTrue();
    assertThat(rule("default").inFlight()).isEqualTo(2);
    assertThat(rule("default").isDegraded()).isFalse();
  }

  @Test
  void aWaitersOtherLimitsCountWhenItStarts() throws Exception {
    site =
        new Site(
            "limit: 1/s paced",
            "wait: 5s",
            "rules.all.match: /*",
            "rules.all.by: global",
            "rules.all.limit: 1/200ms");
    site.send(get("/"));
    site.clock.advance(ofMillis(200));
    FutureTask<Answer> waiter = waiting("/");
    site.clock.advance(ofMillis(800));
    assertThat(waiter.get().status()).isEqualTo(200);
    assertThat(site.status(get("/").from("192.0.2.2"))).isEqualTo(429);
  }

  @Test
  void aWaiterKeepsItsPlaceWhenItMovesToAnotherBulkhead() throws Exception {
    site =
        new Site(
            "rules.a.match: /a, /both",
            "rules.a.concurrency: 1",
            "rules.a.wait: 1h",
            "rules.b.match: /b, /both",
            "rules.b.concurrency: 1",
            "rules.b.wait: 1h");
    Answer inA = site.send(get("/a"));
    Answer inB = site.send(get("/b"));
    var mover = new AtomicReference<Thread>();
    FutureTask<Answer> early =
        parked(
            () -> {
              mover.set(Thread.currentThread());
              return site.send(get("/both"));
            });
    site.clock.advance(ofSeconds(1));
    FutureTask<Answer> late = waiting("/b");
    inA.end();
    until(
        "both wait for b",
        () -> rule("b").waiting() == 2 && mover.get().getState() == Thread.State.TIMED_WAITING);
    inB.end();
    assertThat(early.get().status()).isEqualTo(200);
    assertThat(late).isNotDone();
  }

  @Test
  void aBodyThatIsNotSentIsNotSlowed() {
    site = new Site("concurrency: 9", "bandwidth: 1kB/s");
    assertThat(site.send(new FakeRequest("HEAD /")).exchange().listen(null).isTimed()).isFalse();
  }

  @Test
  void aShadowRuleNeitherRefusesNorHoldsAnybodyUp() {
    site = new Site("concurrency: 1", "wait: 1h", "bandwidth: 1B/s", "mode: shadow");
    Answer first = site.send(get("/"));
    assertThat(first.exchange().listen(null)).isNull();
    site.send(get("/")).end();
    assertThat(rule("default").inFlight()).isEqualTo(1);
    first.end();
    assertThat(rule("default").inFlight()).isZero();
  }

  @Test
  void aClientsResponsesShareItsBandwidth() throws InterruptedException, ExecutionException {
    site = new Site("concurrency: 9", "bandwidth: 1kB/s");
    var sent = new ByteArrayOutputStream();
    List<FutureTask<Object>> downloads = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      OutputStream out = site.send(get("/")).exchange().listen(null).watch(sent);
      downloads.add(
          parked(
              () -> {
                out.write(new byte[550]);
                return null;
              }));
    }
    for (int millis = 0; millis <= 1000; millis += 50) {
      int due = 100 + millis;
      until("the bytes that are due have gone", () -> sent.size() >= due);
      assertThat(sent.size()).isEqualTo(due);
      site.clock.advance(ofMillis(50));
    }
    for (FutureTask<Object> download : downloads) {
      download.get();
    }
  }

  @Test
  void underStressEverySlotAndLeaseComesBack() {
    site =
        new Site(
            "concurrency: 4",
            "concurrency-per-client: 3",
            "breaker: on",
            "rules.a.match: /a",
            "rules.a.concurrency: 2",
            "rules.a.wait: 1h",
            "rules.b.match: /a, /b",
            "rules.b.concurrency: 3",
            "rules.b.wait: 1h");
    var inA = new AtomicInteger();
    Threads.together(
        8,
        thread -> {
          for (int i = 0; i < 3000; i++) {
            int isA = (i + thread) % 2;
            Answer answer = site.send(get(isA == 1 ? "/a" : "/b").from("192.0.2." + thread % 2));
            if (answer.status() == 200) {
              assertThat(inA.addAndGet(isA)).isLessThanOrEqualTo(2);
              inA.addAndGet(-isA);
            }
            answer.end();
          }
        });
    for (String name : List.of("default", "a", "b")) {
      assertThat(rule(name).inFlight() + rule(name).waiting()).isZero();
    }
    for (int status : List.of(200, 200, 200, 429)) {
      assertThat(site.status(get("/").from("192.0.2.0"))).isEqualTo(status);
    }
  }

  @Test
  void javaCallersCanWaitForAnyLimit() throws Exception {
    for (String limit : List.of("1/s paced", "1/s", "1/s fixed")) {
      site = new Site("limit: " + limit);
      Limiter limiter = rule("default");
      assertThat(limiter.tryAcquire("a", ofSeconds(1)).allowed()).isTrue();
      assertThat(limiter.tryAcquire("a", ofMillis(999)).retryAfter()).isEqualTo(ofSeconds(1));
      FutureTask<Boolean> waiter = parked(() -> limiter.tryAcquire("a", ofSeconds(1)).allowed());
      site.clock.advance(ofSeconds(1));
      assertThat(waiter.get()).isTrue();
      assertThat(limiter.tryAcquire("a").allowed()).isFalse();
    }
  }
}
