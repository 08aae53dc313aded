package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.redis.Nodes.used;
import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.redis.testing.RedisServer;
import dev.weir.redis.testing.Relay;
import dev.weir.testing.Threads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

/** One Redis that fails. */
class OutageTest {
  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final RedisServer redis = RedisServer.start();

  @Test
  void aLostReplyIsNotSentAgainAndItsKeyExpires() throws IOException {
    try (var relay = new Relay(redis)) {
      Limiter api = nodes.start("redis://" + relay.address(), "5/h");
      relay.loseReplyTo(":api:");

      assertThat(api.tryAcquire("ann").allowed()).isTrue();

      nodes.assertOneOutage();
      assertThat(used(api, "ann")).isEqualTo(1);
      try (Jedis jedis = redis.connect()) {
        assertThat(jedis.keys("*:api:*").stream().map(jedis::ttl))
            .singleElement()
            .matches(ttl -> ttl > 3000);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"local, 6", "local 50%, 3", "allow, 20", "deny, 0"})
  void aNodeStartsWhileRedisIsDown(String onFailure, int allowed) {
    redis.kill();
    Limiter api = nodes.start(redis.url(), "6/h", "on-store-failure: " + onFailure);
    assertThat(admitted(api, "ann", 20)).isEqualTo(allowed);

    redis.restart();

    nodes.assertOneOutage();
    assertThat(nodes.log().get(0)).contains("refuses connections");
    assertThat(admitted(api, "bob", 4)).isEqualTo(4);
    assertThat(admitted(nodes.start(redis.url(), "6/h"), "bob", 4)).isEqualTo(2);
  }

  @Test
  void aSpentQuotaStaysSpentWhileRedisIsDown() {
    Limiter api = nodes.start(redis.url(), "3/h");
    assertThat(admitted(api, "ann", 3)).isEqualTo(3);

    redis.kill();

    assertThat(admitted(api, "bob", 5)).isEqualTo(3);
    assertThat(admitted(api, "ann", 5)).isZero();
  }

  @Test
  void aDemotedPrimaryIsLeftForWhereItsNameNowLeads() throws IOException {
    try (var successor = RedisServer.start();
        var name = new Relay(redis)) {
      Limiter api = nodes.start("redis://" + name.address(), "3/h");
      redis.run(jedis -> jedis.replicaof(RedisServer.HOST, successor.port()));
      redis.awaitSync();
      assertThat(admitted(api, "ann", 5)).isEqualTo(3);

      name.pointAt(successor);

      nodes.assertOneOutage();
      assertThat(nodes.log().get(0)).contains("READONLY");
      assertThat(admitted(api, "bob", 2)).isEqualTo(2);
      assertThat(used(nodes.start(successor.url(), "3/h"), "bob")).isEqualTo(2);
    }
  }

  @Test
  void aFullRedisIsDownUntilItHasRoom() {
    Limiter api = nodes.start(redis.url(), "3/h");
    redis.run(jedis -> jedis.configSet("maxmemory", "1"));
    assertThat(admitted(api, "ann", 5)).isEqualTo(3);
    long reads = redis.calls("mget");
    until("two probes have read and failed to write", () -> redis.calls("mget") >= reads + 2);
    assertThat(nodes.log()).singleElement().asString().contains("out of memory");

    redis.run(jedis -> jedis.configSet("maxmemory", "0"));

    nodes.assertOneOutage();
    assertThat(used(api, "ann")).isZero();
  }

  @Test
  void aRestartBetweenRequestsIsNoOutage() {
    Limiter api = nodes.start(redis.url(), "3/h");
    redis.kill();
    redis.restart();
    until("the node has come back by itself", () -> redis.calls("time") > 0);

    assertThat(admitted(api, "ann", 5)).isEqualTo(3);
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void underLoadRedisIsKilledAndRestarted() {
    try (var load = new Load(nodes.start(redis.url(), Load.LIMIT))) {
      redis.kill();
      nodes.awaitLog("is down");
      load.goOn();
      redis.restart();
      nodes.awaitLog("is back after");

      load.assertNoneChargedTwice();
      nodes.assertOneOutage();
    }
  }

  @Test
  void underLoadRedisIsFrozenAndThawed() {
    try (var load = new Load(nodes.start(redis.url(), Load.LIMIT, "store-timeout: 1s"))) {
      redis.freeze();
      nodes.awaitLog("is down");
      load.goOn();
      redis.thaw();
      nodes.awaitLog("is back after");

      load.assertNoneChargedTwice();
      nodes.assertOneOutage();
      assertThat(load.slowest()).isBetween(ofMillis(900), ofSeconds(4));
    }
  }

  @Test
  void twoHundredCallersOfASilentRedisAreBackInTimeAndLaterOnesDoNotWait() {
    Limiter api = nodes.start(redis.url(), "1000/h", "store-timeout: 200ms");
    redis.freeze();

    List<Duration> waits = new CopyOnWriteArrayList<>();
    Threads.together(200, caller -> waits.add(timed(() -> api.tryAcquire("ann"))));

    List<Duration> sorted = waits.stream().sorted().toList();
    assertThat(sorted.get(100)).as("under the socket's timeout").isLessThan(ofMillis(950));
    assertThat(sorted.get(199)).isBetween(ofMillis(150), ofSeconds(5));
    assertThat(timed(() -> assertThat(admitted(api, "ann", 1000)).isEqualTo(800)))
        .as("what 25 of them would have waited")
        .isLessThan(ofSeconds(5));
  }

  @Test
  void aCallerWaitsUnderNoMonitor() throws InterruptedException {
    Limiter api = nodes.start(redis.url(), "100/h");
    redis.freeze();
    List<Thread> callers =
        Stream.generate(() -> new Thread(() -> api.tryAcquire("ann"))).limit(16).toList();
    callers.forEach(Thread::start);
    until(
        "all wait",
        () -> callers.stream().allMatch(caller -> caller.getState() == Thread.State.TIMED_WAITING));

    long[] ids = callers.stream().mapToLong(Thread::getId).toArray();
    ThreadInfo[] states = ManagementFactory.getThreadMXBean().getThreadInfo(ids, true, false);

    assertThat(states).allSatisfy(state -> assertThat(state.getLockedMonitors()).isEmpty());
    redis.thaw();
    for (Thread caller : callers) {
      caller.join();
    }
    assertThat(used(api, "ann")).isEqualTo(16);
  }

  /** If each held its carrier, the others could begin only after the timeout. */
  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void virtualThreadsAllWaitAtOnce() throws Exception {
    Limiter api = nodes.start(redis.url(), "1500/h");
    var threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    var begun = new CountDownLatch(2000);
    Callable<Boolean> call =
        () -> {
          begun.countDown();
          return api.tryAcquire("ann").allowed();
        };
    redis.freeze();

    List<Future<Boolean>> answers =
        Stream.generate(() -> threads.submit(call)).limit(2000).toList();
    begun.await();
    redis.thaw();

    int allowed = 0;
    for (Future<Boolean> answer : answers) {
      allowed += answer.get() ? 1 : 0;
    }
    threads.shutdown();
    assertThat(allowed).isEqualTo(1500);
    assertThat(nodes.log()).isEmpty();
  }

  @Test
  void closingEndsAProbeThatHangs() {
    Limiter api = nodes.start(redis.url(), "3/h");
    redis.run(jedis -> jedis.configSet("maxmemory", "1"));
    api.tryAcquire("ann");
    redis.run(jedis -> jedis.clientPause(60_000, ClientPauseMode.WRITE));
    until("a probe hangs", () -> redis.ask(Jedis::info).contains("blocked_clients:1"));

    nodes.close();

    until("no connection is left", () -> redis.clients() == 0);
  }

  private static Duration timed(Runnable work) {
    long began = System.nanoTime();
    work.run();
    return Duration.ofNanos(System.nanoTime() - began);
  }
}
