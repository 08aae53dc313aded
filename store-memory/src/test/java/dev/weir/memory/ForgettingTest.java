package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Time;
import dev.weir.store.internal.Refunds;
import dev.weir.testing.Site;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What newcomers may push out of a node's memory, and what they may not. */
class ForgettingTest {
  private Site site;

  private Limiter start(String... settings) {
    site = new Site(new MemoryStoreProvider(), Weir.builder(), settings);
    return site.weir.rule("default");
  }

  @AfterEach
  void close() {
    if (site != null) {
      site.weir.close();
    }
  }

  private static void flood(Limiter limiter) {
    IntStream.range(0, 1000).forEach(i -> limiter.tryAcquire("flood" + i));
  }

  @Test
  void aWindowIsKeptUntilItsLastPermitIsBack() {
    Limiter limiter = start("limit: 5/h");
    limiter.tryAcquire("ann");
    site.clock.advance(ofMinutes(30));
    limiter.tryAcquire("ann", 4);
    site.clock.advance(ofMinutes(31));

    flood(limiter);

    assertThat(limiter.tryAcquire("ann", 0).remaining()).isEqualTo(1);
  }

  @Test
  void aClientThatHasUsedUpALoweredLimitIsKept() {
    Limiter limiter = start("limit: 1000/h", "max-keys: 10");
    limiter.tryAcquire("ann");
    site.weir.control().override("rules.default.limit", "3/h", "bob");
    limiter.tryAcquire("ann");
    limiter.tryAcquire("ann");

    flood(limiter);

    assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
  }

  @Test
  void aLongValueIsKeptAsAShortKey() {
    site = new Site("by: header:Key", "limit: 1/h");

    site.send(get("/").with("Key", "x".repeat(8000)));

    assertThat(site.provider.opened.keys()).singleElement().asString().hasSizeLessThan(100);
  }

  @Test
  void anAddressLosesNoPlaceToTicketsThatHadNoRoom() {
    start("by: global", "limit: 1/min paced", "fallback: waiting-room", "max-keys: 2");
    site.send(get("/"));
    String first = ticketFor("192.0.2.1");
    ticketFor("192.0.2.1");
    for (int i = 0; i < 50; i++) {
      assertThat(ticketFor("192.0.2.2")).isNull();
    }
    site.clock.advance(ofMinutes(1));
    assertThat(site.status(get("/").with("Weir-Ticket", first))).isEqualTo(200);

    assertThat(ticketFor("192.0.2.2")).isNotNull();
  }

  private String ticketFor(String address) {
    return site.send(get("/").from(address)).headers().get("Weir-Ticket");
  }

  @Test
  void windowsThatFillUpUnderTwoLimitsCountAgainstTheBytes() {
    var clock = new FakeClock(Instant.EPOCH);
    var store = new MemoryStore(new MemoryBudget(OptionalLong.empty(), 300_000), Time.of(clock));
    var wide = new Counter("wide", Limit.of(1000, ofHours(1)), ZoneOffset.UTC);
    var all = new Counter("all", Limit.of(1_000_000, ofHours(1)), ZoneOffset.UTC);
    List<String> kept = IntStream.range(0, 1000).mapToObj(i -> "client" + i).toList();

    for (int minute = 0; minute < 59; minute++) {
      kept.forEach(client -> store.charge(new Charge(wide, client, 1), new Charge(all, "", 1)));
      kept = kept.stream().filter(client -> Refunds.read(store, wide, client).used() > 0).toList();
      clock.advance(ofMinutes(1));
    }

    assertThat(kept).hasSizeBetween(700, 200_000 / 230);
  }
}
