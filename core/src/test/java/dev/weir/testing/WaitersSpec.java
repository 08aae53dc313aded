package dev.weir.testing;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.testing.PolicyContract.Sites;
import dev.weir.wait.Waiters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiters whose limit changes, or whose thread is interrupted. */
public abstract class WaitersSpec {
  private final Sites sites;
  private final List<Thread> threads = new ArrayList<>();
  private Site site;
  private Limiter rule;

  WaitersSpec(Sites sites) {
    this.sites = sites;
  }

  private void start(String... settings) {
    site = sites.start(settings);
    rule = site.weir.rule("default");
  }

  private CompletableFuture<Boolean> waiter(Supplier<Boolean> call) {
    var passed = new CompletableFuture<Boolean>();
    var thread = new Thread(() -> passed.complete(call.get()));
    threads.add(thread);
    thread.start();
    until("it waits", () -> LockSupport.getBlocker(thread) instanceof Waiters);
    return passed;
  }

  private CompletableFuture<Boolean> waiter() {
    return waiter(() -> rule.tryAcquire("ann", ofHours(1)).allowed());
  }

  private void change(String limit) {
    site.weir.control().override("rules.default.limit", limit, "bob");
  }

  private static void passes(CompletableFuture<Boolean> waiter) {
    assertThat(waiter).succeedsWithin(ofSeconds(30)).isEqualTo(true);
  }

  @Test
  void aRaisedRateBringsTheTurnsForwardInTheirOrder() {
    start("limit: 1/min paced");
    rule.tryAcquire("ann");
    var first = waiter();
    var second = waiter();
    site.clock.advance(ofSeconds(30));

    change("60/min paced");
    assertThat(rule.tryAcquire("ann").retryAfter()).isEqualTo(ofMillis(2500));
    site.clock.advance(ofMillis(500));
    passes(first);
    assertThat(second).isNotDone();
    site.clock.advance(ofSeconds(1));
    passes(second);
    assertThat(rule.tryAcquire("ann").retryAfter()).isEqualTo(ofSeconds(1));
  }

  @Test
  void soItDoesForARequest() {
    start("limit: 1/min paced", "wait: 2min");
    site.send(get("/"));
    var waiter = waiter(() -> site.status(get("/")) == 200);

    change("60/min paced");
    site.clock.advance(ofSeconds(1));
    passes(waiter);
  }

  @Test
  void underAnotherPeriodTheWaitersTakeTheFirstTurns() {
    start("limit: 1/min paced");
    rule.tryAcquire("ann");
    var first = waiter();
    var second = waiter();

    change("1/s paced");
    assertThat(rule.tryAcquire("ann").retryAfter()).isEqualTo(ofSeconds(2));
    passes(first);
    site.clock.advance(ofSeconds(1));
    passes(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/min burst 1", "1/min", "1/min fixed"})
  void aWaiterPassesAtOnceWhenThereIsRoomForIt(String limit) {
    start("limit: " + limit);
    rule.tryAcquire("ann");
    var waiter = waiter();

    change(limit.replace('1', '2'));
    passes(waiter);
    assertThat(rule.tryAcquire("ann").allowed()).isFalse();
  }

  @Test
  void aRaisedBurstHasNoRoomForAWaiterWhereAWiderPlanHasUsedIt() {
    start("limit: 1/min burst 1", "plan: user", "plans.pro: 1/min burst 10");
    rule.plan("pro").tryAcquire("ann", 10);
    var waiter = waiter();

    change("2/min burst 3");
    threads.get(0).interrupt();
    assertThat(waiter).succeedsWithin(ofSeconds(30)).isEqualTo(false);
  }

  @Test
  void aRaisedRateBringsATurnForwardUnderALoweredBurstToo() {
    start("limit: 1/min burst 100");
    rule.tryAcquire("ann", 100);
    var waiter = waiter();

    change("60/min burst 1");
    site.clock.advance(ofSeconds(1));
    passes(waiter);
  }

  @Test
  void aPermitThatIsLentToAWaiterBringsNoBan() {
    start("limit: 1/s paced", "wait: 5s", "count: 401", "ban: 1d");
    rule.tryAcquire("192.0.2.1");
    List<CompletableFuture<Boolean>> waiters = new ArrayList<>();
    Runnable request = () -> waiters.add(waiter(() -> site.status(get("/")) == 200));
    Collections.nCopies(4, request).forEach(Runnable::run);
    site.clock.advance(ofMillis(1500));
    passes(waiters.get(0));
    Collections.nCopies(2, request).forEach(Runnable::run);

    assertThat(site.status(get("/"))).isEqualTo(429);
    assertThat(rule.client("192.0.2.1").bannedFor()).isZero();
    site.clock.advance(ofSeconds(5));
    waiters.forEach(WaitersSpec::passes);
  }

  @Test
  void aWaiterPassesWhenTheRuleIsSwitchedOff() {
    start("limit: 1/min paced");
    rule.tryAcquire("ann");
    var waiter = waiter();

    site.weir.control().override("rules.default.mode", "off", "bob");
    passes(waiter);
  }

  @Test
  void aLoweredWindowHoldsForThoseWhoWaitAlready() {
    start("limit: 1/min");
    rule.tryAcquire("ann");
    var waiter = waiter();

    change("0/min");
    site.clock.advance(ofSeconds(60));
    assertThat(waiter).succeedsWithin(ofSeconds(30)).isEqualTo(false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/min", "1/min paced"})
  void anInterruptFromBeforeRefusesACallWithATimeoutAndStaysSet(String limit) {
    start("limit: " + limit);
    Thread.currentThread().interrupt();
    boolean isAllowed = rule.tryAcquire("ann", ofSeconds(1)).allowed();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(isAllowed).isFalse();
    assertThat(rule.tryAcquire("ann").allowed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/min", "1/min fixed"})
  void aWindowServesItsWaitersInOrderAndRefusesLateOnesAtOnce(String limit) {
    start("limit: " + limit);
    rule.tryAcquire("ann");
    var waiters = Stream.generate(this::waiter).limit(5).toList();
    assertThat(rule.tryAcquire("ann", ofSeconds(359)).retryAfter()).isEqualTo(ofSeconds(360));

    for (int i = 0; i < waiters.size(); i++) {
      site.clock.advance(ofSeconds(60));
      assertThat(rule.tryAcquire("ann").allowed()).as("a newcomer").isFalse();
      passes(waiters.get(i));
      assertThat(waiters.stream().filter(CompletableFuture::isDone)).hasSize(i + 1);
    }
  }

  @Test
  void smallCallsDoNotStarveALargeWaiterNorDoesItHoldOtherClientsUp() {
    start("limit: 5/min");
    rule.tryAcquire("ann", 2);
    var large = waiter(() -> rule.tryAcquire("ann", 5, ofHours(1)).allowed());

    assertThat(rule.tryAcquire("ann").allowed()).isFalse();
    assertThat(rule.tryAcquire("bob").allowed()).isTrue();
    site.clock.advance(ofSeconds(60));
    passes(large);
  }

  @ParameterizedTest
  @ValueSource(strings = {"01234", "43210", "13042"})
  void waitersWhoAllGiveUpHaveCostNothing(String order) {
    start("limit: 1/min burst 1");
    rule.tryAcquire("ann");
    var waiters = Stream.generate(this::waiter).limit(5).toList();

    for (int digit : order.chars().toArray()) {
      threads.get(digit - '0').interrupt();
      assertThat(waiters.get(digit - '0')).succeedsWithin(ofSeconds(30)).isEqualTo(false);
    }
    assertThat(rule.tryAcquire("ann").retryAfter()).isEqualTo(ofSeconds(60));
  }
}
