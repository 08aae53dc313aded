package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.control.Control;
import dev.weir.observe.Event;
import dev.weir.redis.testing.RedisServer;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.store.StoreException;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Bans, tickets and overrides over several nodes, restarts and outages. */
class SharedPolicyTest {
  private final RedisServer redis = RedisServer.start("appendonly yes", "appendfsync always");
  private final Nodes nodes = new Nodes();

  @AfterEach
  void stop() {
    try (redis) {
      nodes.close();
    }
  }

  private Weir node(String... settings) {
    return nodes.build(Weir.builder().store(redis.url()), settings);
  }

  private static Exchange send(Weir node, FakeRequest request) {
    return node.handler(FrontEnd.named("front"))
        .begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
  }

  @Test
  void sixtyWrongPasswordsOverTwoNodesReachTheApplicationFiveTimes() {
    String[] login = {"limit: 5/15min", "count: 401", "ban: 1h"};
    List<Weir> two = List.of(node(login), node(login));
    for (int i = 0; i < 20; i++) {
      send(two.get(i % 2), get("/")).finish(Outcome.of(200));
    }
    var reached = new AtomicInteger();
    Threads.together(
        60,
        thread -> {
          Exchange exchange = send(two.get(thread % 2), get("/"));
          reached.addAndGet(exchange.reply() == null ? 1 : 0);
          exchange.finish(Outcome.of(401));
        });
    assertThat(reached).hasValue(5);
    until(
        "a refusal has brought the ban",
        () -> send(two.get(0), get("/")).reply() != null && bannedFor(two.get(1)) > 3000);
  }

  @Test
  void aRequestMayMeetMoreLimitsThanOneCallHolds() {
    List<String> settings = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      settings.add("rules.r" + i + ".match: " + (i == 599 ? "/narrow" : "/*"));
      settings.add("rules.r" + i + ".limit: " + (i == 599 ? "1/h" : "3/h"));
    }
    Weir node = node(settings.toArray(String[]::new));

    assertThat(send(node, get("/narrow")).reply()).isNull();
    assertThat(send(node, get("/narrow")).reply()).isNotNull();

    Weir other = node(settings.toArray(String[]::new));
    for (String rule : List.of("r0", "r300", "r599")) {
      assertThat(Nodes.used(other.rule(rule), "192.0.2.1")).as(rule).isEqualTo(1);
    }
    assertThat(nodes.log()).isEmpty();
  }

  private static long bannedFor(Weir node) {
    return node.rule("default").client("192.0.2.1").bannedFor().toSeconds();
  }

  @Test
  void aRateAQuotaAndABanAreOneCallAndABannedFloodAlmostNone() {
    Limiter rule = node("limit: 500/h, 9000/month", "ban: 1h").rule("default");
    long before = redis.calls("mget");
    assertThat(Nodes.admitted(rule, "ann", 500)).isEqualTo(500);
    assertThat(redis.calls("mget") - before).isEqualTo(500);
    long began = System.nanoTime();
    assertThat(Nodes.admitted(rule, "ann", 20_000)).isZero();
    long quarterSeconds = Duration.ofNanos(System.nanoTime() - began).toMillis() / 250;
    assertThat(redis.calls("mget") - before - 500).isLessThan(50 + 10 * quarterSeconds);
  }

  @Test
  void aQuotaABanAndAnOverrideOutlastARestartOfEveryNode() {
    Weir first = node("limit: 5/month", "ban: manual");
    first.rule("default").tryAcquire("ann", 4);
    first.rule("default").client("192.0.2.1").ban(Duration.ofDays(1));
    first.control().override("rules.default.limit", "7/month", "ann");
    first.close();
    Weir second = node("limit: 5/month", "ban: manual");
    assertThat(second.rule("default").tryAcquire("ann").remaining()).isEqualTo(2);
    assertThat(bannedFor(second)).isGreaterThan(80_000);
    assertThat(second.control().overrides())
        .singleElement()
        .hasToString("rules.default.limit = 7/month, by ann");
  }

  @Test
  void bansAreKeptIntoAndOutOfAnOutage() {
    String[] rules = {"limit: 1/s", "ban: 1h", "on-store-failure: allow"};
    Weir one = node(rules);
    List<Event.Kind> events = new CopyOnWriteArrayList<>();
    one.control().addListener(event -> events.add(event.kind()));
    Limiter rule = one.rule("default");
    rule.client("before").ban(Duration.ofHours(1));
    redis.kill();
    assertThat(Nodes.admitted(rule, "before", 5)).isZero();
    until(
        "the outage is known",
        () -> rule.tryAcquire("other").allowed() && one.control().isStoreDown());
    rule.client("during").ban(Duration.ofHours(1));
    assertThat(Nodes.admitted(rule, "during", 5)).isZero();
    assertThatThrownBy(rule.client("before")::unban).isInstanceOf(StoreException.class);
    redis.restart();
    until("it is over", () -> events.contains(Event.Kind.STORE_UP));
    assertThat(events).containsSubsequence(Event.Kind.STORE_DOWN, Event.Kind.STORE_UP);
    rule.tryAcquire("other");
    assertThat(Nodes.admitted(node(rules).rule("default"), "during", 1)).isZero();
  }

  @Test
  void aTicketWorksOnAnotherNodeWithNoSecret() {
    String[] room = {"by: global", "limit: 1/2s paced", "fallback: waiting-room"};
    Weir one = node(room);
    Weir other = node(room);
    var ticket = new String[1];
    until(
        "one has to queue",
        () -> {
          var reply = send(one, get("/")).reply();
          return reply != null && (ticket[0] = reply.header("Weir-Ticket")) != null;
        });
    until(
        "its turn has come",
        () -> {
          var reply = send(other, get("/").with("Weir-Ticket", ticket[0])).reply();
          assertThat(reply == null ? ticket[0] : reply.header("Weir-Ticket")).isEqualTo(ticket[0]);
          return reply == null;
        });
    assertThat(redis.<Object>ask(jedis -> jedis.keys("*")).toString())
        .doesNotContain(ticket[0], "192.0.2.1");
  }

  @Test
  void anOverrideReachesOtherNodesEvenIfItWasMadeInAnOutage() {
    Control one = node("limit: 5/h").control();
    Weir other = node("limit: 5/h");
    one.override("rules.default.limit", "9/h", "ann");
    until("it has arrived", () -> other.rule("default").tryAcquire("x", 0).limit() == 9);
    redis.kill();
    one.override(Control.MASTER_SWITCH, "degrade", "ann");
    one.undo("rules.default.limit", "ann");
    assertThat(one.overrides()).hasSize(1);
    assertThat(one.areOverridesShared()).isFalse();
    redis.restart();
    until(
        "both have arrived",
        () -> other.control().overrides().toString().equals("[master-switch = degrade, by ann]"));
    assertThat(other.rule("default").isDegraded()).isTrue();
  }

  @Test
  void overridesUnderLoadLoseNoRequestUsageOrSlot() {
    String[] rules = {
      "limit: 1000000/month", "concurrency: 9", "concurrency-per-client: 9", "breaker: on"
    };
    List<Weir> two = List.of(node(rules), node(rules));
    var isDone = new AtomicBoolean();
    var sent = new AtomicInteger();
    Threads.together(
        5,
        thread -> {
          for (int i = 0; thread == 0 && i < 100; i++) {
            Control control = two.get(i % 2).control();
            control.override("rules.default.limit", (1_000_000 + i) + "/month", "ann");
            control.override("rules.default.concurrency", "" + (4 + i % 7), "ann");
            isDone.set(i == 99);
          }
          while (thread > 0 && !isDone.get()) {
            two.get(thread % 2).rule("default").forKey("ann").call(sent::incrementAndGet);
          }
        });
    assertThat(Nodes.used(two.get(0).rule("default"), "ann")).isEqualTo(sent.get()).isPositive();
    assertThat(two).allMatch(node -> node.rule("default").inFlight() == 0);
  }
}
