package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.testing.Site.Page;
import dev.weir.testing.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One address that makes up keys, and a flood at one rule, leave room for the others. */
class MadeUpKeysTest {
  private static final String FLOODER = "203.0.113.9";

  private final Logs logs = new Logs();
  private Site site;

  private record OfBytes(long bytes) implements StoreProvider {
    @Override
    public boolean serves(String scheme) {
      return true;
    }

    @Override
    public boolean isShared() {
      return false;
    }

    @Override
    public Store open(StoreSettings settings) {
      return new MemoryStore(new MemoryBudget(settings.maxKeys(), bytes), settings.time());
    }
  }

  private void start(long bytes, String... settings) {
    site = new Site(new OfBytes(bytes), Weir.builder().store("memory"), settings);
  }

  private void startByKey(String limit, String more) {
    start(100_000, "by: header:Key", "limit: " + limit, more);
  }

  @AfterEach
  void stop() {
    site.weir.close();
    logs.close();
  }

  private static String address(int number) {
    return "10.0." + number / 256 + "." + number % 256;
  }

  private Answer send(String address, String key) {
    return site.serve(get("/").from(address).with("Key", key), Page.ok(""));
  }

  private long admitted(String address, String key, int requests) {
    return IntStream.range(0, requests).filter(i -> send(address, key).status() == 200).count();
  }

  /** Returns how many requests passed. */
  private long flood(int keys, int requestsEach) {
    return IntStream.range(0, keys).mapToLong(i -> admitted(FLOODER, "k" + i, requestsEach)).sum();
  }

  /** The same for clients that each have an address. */
  private long others(String prefix, int clients, int requestsEach) {
    return IntStream.range(0, clients)
        .mapToLong(i -> admitted(address(i), prefix + i, requestsEach))
        .sum();
  }

  @Test
  @Timeout(value = 30, threadMode = ThreadMode.SEPARATE_THREAD)
  void theKeysOfOneRequestDoNotDisplaceEachOther() {
    site =
        new Site(
            new OfBytes(0),
            Weir.builder().store("memory").set("max-keys", "64"),
            "by: form:username",
            "limit: 5/h");

    for (int i = 0; i < 40; i++) {
      assertThat(logIn(address(i), "a%d&username=b%<d&username=c%<d".formatted(i), 200))
          .isEqualTo(200);
    }
  }

  private int logIn(String address, String name, int status) {
    var request = new FakeRequest("POST /login").from(address).form("username=" + name);
    return site.serve(request, new Page(status, "", List.of())).status();
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: enforce", "max-keys: 200"})
  void madeUpNamesLockNobodyOutAndStopNobodysBan(String room) {
    start(400_000, room, "by: ip + form:username", "limit: 5/15min", "count: 401", "ban: 1d, 2d");
    for (int name = 0; name < 1000; name++) {
      for (int guess = 0; guess < 6; guess++) {
        logIn(FLOODER, "name" + name, 401);
      }
      site.clock.advance(ofSeconds(name % 200 == 199 ? 900 : 0));
    }

    for (int i = 0; i < 20; i++) {
      assertThat(logIn(address(i), "ann", 200)).isEqualTo(200);
      for (int guess = 0; guess < 6; guess++) {
        assertThat(logIn(address(i), "bob", 401)).isEqualTo(guess < 5 ? 401 : 429);
      }
    }
    site.clock.advance(ofMinutes(20));
    assertThat(logIn(address(19), "bob", 200)).as("a ban after the flood").isEqualTo(429);
    assertThat(logIn(FLOODER, "name0", 200)).as("a ban from the flood").isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: enforce", "max-keys: 200"})
  void exhaustedKeysFillOnlyAShare(String room) {
    startByKey("2/h", room);

    assertThat(flood(1000, 2)).isBetween(300L, 800L);

    assertThat(others("new", 40, 3)).isEqualTo(80);
    assertThat(send(FLOODER, "k0").status()).isEqualTo(429);
  }

  @Test
  void theRefusalSaysWhyAndWhenToComeBack() {
    startByKey("1/h", "max-keys: 20");
    send(FLOODER, "first");
    send(FLOODER, "second");
    site.clock.advance(ofMinutes(10));
    flood(100, 1);

    Answer refused = send(FLOODER, "late");

    assertThat(refused.status()).isEqualTo(503);
    assertThat(refused.body()).contains("from your address");
    assertThat(refused.headers()).containsEntry("Retry-After", "3000");
    assertThat(logs.lines())
        .singleElement()
        .asString()
        .contains("\"default\"", "one address", "max-keys", "trusted-proxies");
    site.clock.advance(ofSeconds(2999));
    assertThat(send(FLOODER, "late").status()).isEqualTo(503);
    site.clock.advance(ofSeconds(1));
    assertThat(send(FLOODER, "late").status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: enforce", "max-keys: 200"})
  void aGatewayDisplacesOnlyItsOwnLeastUsedKeys(String room) {
    startByKey("5/h", room);
    others("early", 40, 1);
    admitted(FLOODER, "first", 1);
    admitted(FLOODER, "busy", 4);

    assertThat(flood(2000, 3)).isEqualTo(6000);

    assertThat(admitted(FLOODER, "busy", 5)).isEqualTo(1);
    assertThat(others("early", 40, 5)).isEqualTo(4 * 40);
  }

  @Test
  void aFullTableForgetsTheFloodsKeysFirst() {
    startByKey("5/h", "max-keys: 200");
    flood(1000, 4);

    assertThat(others("late", 150, 1)).isEqualTo(150);

    assertThat(others("late", 150, 5)).isEqualTo(4 * 150);
  }

  @Test
  void anOfficeGetsItsFewKeysInATableThatOthersHaveFilled() {
    startByKey("2/h", "max-keys: 200");
    others("light", 300, 1);

    assertThat(flood(10, 2)).isEqualTo(20);
  }

  @Test
  void windowsThatGrowCountAgainstTheShare() {
    startByKey("30/d", "mode: enforce");
    for (int round = 0; round < 30; round++) {
      flood(300, 1);
      site.clock.advance(ofMinutes(1));
    }

    assertThat(others("new", 40, 31)).isEqualTo(40 * 30);
  }

  @Test
  void leasesCountAgainstTheShare() {
    start(0, "by: header:Key", "concurrency-per-client: 1", "max-keys: 20");
    for (int i = 0; i < 50; i++) {
      site.send(get("/").from(FLOODER).with("Key", "k" + i));
    }

    assertThat(others("new", 3, 1)).isEqualTo(3);
  }

  @Test
  void ticketsCountAgainstTheShare() {
    start(0, "by: header:Key", "limit: 1/min paced", "fallback: waiting-room", "max-keys: 40");
    flood(20, 6);

    send(address(1), "other");

    assertThat(send(address(1), "other").headers()).containsKey("Weir-Ticket");
  }

  @Test
  void theShareComesBackWhenKeysRunOutUnderManyThreads() {
    startByKey("1/h", "max-keys: 400");
    for (int round = 0; round < 5; round++) {
      Threads.together(
          4, thread -> IntStream.range(0, 300).forEach(i -> send(FLOODER, thread + "-" + i)));
      site.clock.advance(ofMinutes(60));
    }

    assertThat(flood(1000, 1)).isBetween(295L, 301L);
  }

  @Test
  void theCountOfAnOutageIsSharedOutToo() {
    site = new Site("namespace: shop", "by: header:Key", "limit: 1/h", "max-keys: 100");
    site.provider.opened.fault =
        () -> {
          throw new IllegalStateException();
        };

    assertThat(flood(500, 1)).isEqualTo(75);

    assertThat(others("new", 20, 3)).as("counted, and not just passed").isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/month", "1000/month"})
  void aFloodAtOneRuleOfManyLeavesTheOthersTheirClients(String limit) {
    List<String> rules = new ArrayList<>(List.of("rules.r0.limit: " + limit));
    IntStream.range(1, 53)
        .forEach(i -> rules.add("rules.r" + i + ".limit: " + (i == 1 ? "1/d" : "5/d")));
    IntStream.range(0, 53).forEach(i -> rules.add("rules.r" + i + ".match: none"));
    start(2_560_000, rules.toArray(String[]::new));

    acquired("r0", 30_000, 1);

    assertThat(acquired("r1", 300, 1)).isEqualTo(300);
    assertThat(acquired("r2", 300, 10)).isEqualTo(5 * 300);
  }

  @Test
  void oneAddressThatFloodsRuleAfterRuleLeavesRoomInTheFirst() {
    List<String> rules = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      String rule = "rules.r" + i;
      rules.addAll(List.of(rule + ".match: /" + i, rule + ".by: header:Key", rule + ".limit: 1/d"));
    }
    start(500_000, rules.toArray(String[]::new));
    for (int i = 0; i < 8 * 2000; i++) {
      site.send(get("/" + i / 2000).from(FLOODER).with("Key", "k" + i));
    }

    assertThat(IntStream.range(0, 200))
        .allMatch(i -> site.status(get("/0").from(address(i)).with("Key", "new" + i)) == 200);
  }

  @Test
  void whatARuleHasBorrowedIsTakenBack() {
    start(
        1_000_000,
        "rules.a.match: none",
        "rules.a.limit: 5/d",
        "rules.b.match: none",
        "rules.b.limit: 1/d");
    acquired("a", 10_000, 1);

    assertThat(acquired("b", 2800, 1)).isEqualTo(2800);
  }

  private long acquired(String rule, int clients, int rounds) {
    Limiter limiter = site.weir.rule(rule);
    return IntStream.range(0, clients * rounds)
        .filter(i -> limiter.tryAcquire("client" + i % clients).allowed())
        .count();
  }
}
