package dev.weir;

import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.http.Refusal.Cause;
import dev.weir.http.RefusedException;
import dev.weir.rule.BreakerSettings;
import dev.weir.testing.Site;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallsTest {
  private Site site;

  private final Set<Thread> othersThreads = Thread.getAllStackTraces().keySet();

  private Limiter rule(String... settings) {
    site = new Site(settings);
    return site.weir.rule("default");
  }

  @AfterEach
  void leavesNoThread() {
    site.weir.close();
    until(
        "Weir's threads have ended",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(t -> t.getName().startsWith("weir-") && !othersThreads.contains(t)));
  }

  private static Object cause(Exception e) {
    return e instanceof RefusedException refused ? refused.refusal().cause() : e.getClass();
  }

  private static Object fail() throws IOException {
    throw new IOException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: enforce", "concurrency: 1"})
  void failuresAreThrownOnAndOpenTheBreaker(String more) {
    Limiter payments = rule("breaker.minimum-calls: 2", "breaker.probes: 1", more);
    assertThatThrownBy(() -> payments.call(CallsTest::fail)).isInstanceOf(IOException.class);
    assertThatThrownBy(
            () ->
                payments.call(
                    () -> {
                      throw new StackOverflowError();
                    },
                    CallsTest::cause))
        .isInstanceOf(StackOverflowError.class);
    assertThat(payments.isDegraded()).isTrue();
    assertThat(payments.call(() -> "paid", CallsTest::cause)).isEqualTo(Cause.BREAKER);
    site.clock.advance(ofSeconds(30));
    assertThat(payments.isDegraded()).isFalse();
    assertThat(payments.call(() -> "paid")).isEqualTo("paid");
    assertThat(payments.call(CallsTest::fail, CallsTest::cause)).isEqualTo(IOException.class);
    assertThat(payments.isDegraded()).isFalse();
  }

  @Test
  void aRefusalFurtherInIsNoFailure() {
    Limiter payments = rule("breaker.minimum-calls: 1", "concurrency: 1");
    assertThat(payments.call(() -> payments.call(() -> "paid"), CallsTest::cause))
        .isEqualTo(Cause.BUSY);
    assertThat(payments.isDegraded()).isFalse();
    assertThat(payments.inFlight()).isZero();
  }

  @Test
  void limitsCountByKey() {
    Limiter sms = rule("limit: 1/min");
    assertThat(sms.forKey("a").call(() -> "sent")).isEqualTo("sent");
    assertThat(sms.forKey("a").call(() -> "sent", CallsTest::cause)).isEqualTo(Cause.LIMIT);
    assertThat(sms.call(() -> "sent")).isEqualTo("sent");
  }

  @Test
  void anAsyncCallHoldsItsSlotUntilItsStageEnds() {
    Limiter prices = rule("concurrency: 1");
    var stage = new CompletableFuture<Object>();
    CompletableFuture<Integer> inFlightAfter =
        prices.callAsync(() -> stage, ofHours(1)).thenApply(price -> prices.inFlight());
    assertThat(prices.callAsync(() -> stage, ofHours(1), CallsTest::cause))
        .isCompletedWithValue(Cause.BUSY);
    stage.complete(5);
    assertThat(inFlightAfter).isCompletedWithValue(0);
  }

  /** As the future of an HTTP client, whose cancel stops the work. */
  private static final class Stoppable extends CompletableFuture<Object> {
    @Override
    public boolean cancel(boolean mayInterrupt) {
      return completeExceptionally(new CancellationException("stopped"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"concurrency: 1", "concurrency-per-client: 1"})
  void workThatOutlastsItsTimeoutKeepsItsSlotUntilItEnds(String slot) {
    Limiter prices = rule(slot);
    var mayEnd = new CompletableFuture<Object>();
    var work = CompletableFuture.supplyAsync(mayEnd::join, task -> new Thread(task).start());

    assertThat(prices.callAsync(() -> work, ofMillis(5), CallsTest::cause).join())
        .isEqualTo(TimeoutException.class);
    assertThat(prices.call(() -> "ran", CallsTest::cause)).isIn(Cause.BUSY, Cause.IN_FLIGHT);

    mayEnd.complete(5);
    until("the slot is back", () -> prices.call(() -> "ran", CallsTest::cause).equals("ran"));
  }

  @Test
  void theBreakerHearsOfATimeoutWhileTheWorkRunsOn() {
    Limiter prices = rule("concurrency: 1", "breaker.minimum-calls: 1");
    assertThat(prices.callAsync(CompletableFuture::new, ofMillis(5), CallsTest::cause).join())
        .isEqualTo(TimeoutException.class);
    assertThat(prices.isDegraded()).isTrue();
    assertThat(prices.inFlight()).isOne();
  }

  @Test
  void workThatHangsGivesItsSlotUpAfterAMinute() {
    Limiter prices = rule("concurrency: 1");
    var timer = (ScheduledThreadPoolExecutor) site.weir.setup.engine().services().timeouts();
    var never = new CompletableFuture<Object>();
    prices.callAsync(() -> never, ofHours(1)).cancel(true);
    assertThat(prices.inFlight()).isOne();

    var overrun = (RunnableScheduledFuture<?>) timer.getQueue().element();
    assertThat(overrun.getDelay(TimeUnit.SECONDS)).isBetween(1L, 60L);
    overrun.run();
    assertThat(prices.inFlight()).isZero();
    assertThat(never).isCancelled();
  }

  @Test
  void aTimeoutStopsARequestOfTheJdksClient() throws IOException {
    Limiter prices = rule("concurrency: 1");
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + silent.getLocalPort()));
      CompletableFuture<Object> sent =
          HttpClient.newHttpClient()
              .sendAsync(request.build(), BodyHandlers.ofString())
              .thenApply(HttpResponse::body);

      assertThat(prices.callAsync(() -> sent, ofMillis(5), CallsTest::cause).join())
          .isEqualTo(TimeoutException.class);
      until("the exchange has stopped", sent::isCompletedExceptionally);
      until("the slot is back", () -> prices.inFlight() == 0);
    }
  }

  @Test
  void workThatFollowsAnExchangeKeepsItsSlotToo() throws IOException {
    Limiter prices = rule("concurrency: 1");
    var hasBegun = new CompletableFuture<Object>();
    var work = new CompletableFuture<Object>();
    CompletableFuture<Object> chain =
        HttpClient.newHttpClient()
            .sendAsync(toAClosedPort(), BodyHandlers.ofString())
            .handle((response, failure) -> hasBegun.complete(true))
            .thenCompose(any -> work);
    hasBegun.join();

    prices.callAsync(() -> chain, ofMillis(5), CallsTest::cause).join();
    assertThat(prices.inFlight()).isOne();
    work.complete(5);
    until("the slot is back", () -> prices.inFlight() == 0);
  }

  private static HttpRequest toAClosedPort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + socket.getLocalPort()))
          .build();
    }
  }

  @Test
  void aBackendsOwnAuthenticationExceptionIsAFailure() {
    class AuthenticationException extends RuntimeException {}
    Limiter payments = rule("breaker.minimum-calls: 1");
    payments.call(
        () -> {
          throw new AuthenticationException();
        },
        CallsTest::cause);
    assertThat(payments.isDegraded()).isTrue();
  }

  @Test
  void aTimeoutIsAFailureAndCancelsTheStage() {
    Limiter prices = rule("concurrency: 1", "breaker.minimum-calls: 1");
    var never = new Stoppable();
    assertThat(prices.callAsync(() -> never, ofMillis(5), CallsTest::cause).join())
        .isEqualTo(TimeoutException.class);
    until("the stage is cancelled", never::isCancelled);
    assertThat(prices.inFlight()).isZero();
    assertThat(prices.isDegraded()).isTrue();
  }

  @Test
  void aSlowFallbackHoldsUpNoOtherTimeout() {
    Limiter prices = rule("concurrency: 2");
    var onTimer = new CompletableFuture<Object>();
    var slow = new CompletableFuture<Object>();
    CompletableFuture<Object> first =
        prices.callAsync(
            CompletableFuture::new,
            ofMillis(50),
            timeout -> {
              onTimer.complete(timeout);
              return slow.join();
            });
    onTimer.join();

    CompletableFuture<Object> second = prices.callAsync(CompletableFuture::new, ofMillis(5));

    until("the second call has timed out", second::isCompletedExceptionally);
    slow.complete("late");
    assertThat(first.join()).isEqualTo("late");
  }

  @Test
  void cancellingFreesTheSlotAndIsNoFailure() {
    Limiter prices = rule("concurrency: 1", "breaker.minimum-calls: 1");
    var never = new Stoppable();
    prices.callAsync(() -> never, ofHours(1), CallsTest::cause).cancel(true);
    assertThat(never).isCancelled();
    assertThat(prices.inFlight()).isZero();
    assertThat(prices.isDegraded()).isFalse();
  }

  @Test
  void workThatFailsInAnyWayGivesItsOwnException() {
    Limiter prices = rule("concurrency: 1");
    CompletableFuture<Object> failed =
        CompletableFuture.failedFuture(new IOException()).thenApply(value -> value);
    assertThat(prices.callAsync(() -> failed, ofHours(1), CallsTest::cause))
        .isCompletedWithValue(IOException.class);
    assertThat(prices.callAsync(() -> null, ofHours(1), CallsTest::cause))
        .isCompletedWithValue(NullPointerException.class);
    assertThat(prices.inFlight()).isZero();
  }

  @Test
  void closingEndsOpenCalls() {
    CompletableFuture<Object> open =
        rule("concurrency: 1").callAsync(CompletableFuture::new, ofHours(1));
    site.weir.close();
    assertThat(open).isCompletedExceptionally();
  }

  @Test
  void everyKeyHasATypedForm() {
    site =
        new Site(
            Weir.builder()
                .maxWaiting(100)
                .rule(
                    "typed",
                    rule ->
                        rule.match()
                            .autoConcurrency()
                            .concurrencyPerClient(1)
                            .waitUpTo(ofSeconds(1))
                            .queue(100)
                            .bandwidth(1000)
                            .shedAboveCpu(99)
                            .breaker(BreakerSettings.DEFAULTS.withMinimumCalls(1))));
    Limiter typed = site.weir.rule("typed");
    assertThat(typed.call(() -> typed.call(() -> "ran"), CallsTest::cause))
        .isEqualTo(Cause.IN_FLIGHT);
    typed.call(CallsTest::fail, CallsTest::cause);
    assertThat(typed.isDegraded()).isTrue();
  }
}
