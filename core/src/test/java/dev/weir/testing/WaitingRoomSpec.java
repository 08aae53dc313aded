package dev.weir.testing;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.PolicyContract.Sites;
import dev.weir.testing.Site.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The step waiting-room. */
abstract class WaitingRoomSpec {
  private final Sites sites;
  private Site site;

  WaitingRoomSpec(Sites sites) {
    this.sites = sites;
  }

  /** Opens a room, whose one permit has just been taken. */
  private void open(String limit, String step, String... more) {
    site =
        sites.start(
            Stream.concat(
                    Stream.of("by: global", "limit: " + limit, "fallback: " + step),
                    Stream.of(more))
                .toArray(String[]::new));
    assertThat(site.status(get("/").from("198.51.100.1"))).isEqualTo(200);
  }

  private static FakeRequest caller(int number) {
    return get("/").from("10.0." + number / 256 + "." + number % 256);
  }

  private String ticket(int caller) {
    return site.send(caller(caller)).headers().get("Weir-Ticket");
  }

  private Answer show(int caller, String ticket) {
    return site.send(caller(caller).with("Weir-Ticket", ticket));
  }

  @Test
  void aThousandCallersComeInInOrderAtTheRulesRate() {
    open("10/s paced", "waiting-room");
    List<String> tickets = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      Answer answer = site.send(caller(i));
      assertThat(answer.body()).contains("\"position\":" + (i + 1) + ",");
      assertThat(answer.headers()).containsEntry("Retry-After", "" + (i / 10 + 1));
      tickets.add(answer.headers().get("Weir-Ticket"));
    }
    assertThat(site.weir.rule("default").waiting()).isZero();
    for (int i = 0; i < 1000; i++) {
      site.clock.advance(Duration.ofMillis(99));
      assertThat(show(i, tickets.get(i)).status()).as("early").isEqualTo(429);
      site.clock.advance(Duration.ofMillis(1));
      assertThat(show(i, tickets.get(i)).status()).as("in turn").isEqualTo(200);
    }
  }

  @Test
  void askingAgainKeepsThePlaceAndNewcomersQueueBehind() {
    open("1/min paced", "waiting-room");
    ticket(1);
    String ticket = ticket(2);
    site.clock.advance(Duration.ofSeconds(70));
    Answer again = show(2, ticket);
    assertThat(again.headers())
        .containsEntry("Weir-Ticket", ticket)
        .containsEntry("Retry-After", "50");
    assertThat(again.body()).contains("\"position\":1,");
    assertThat(site.send(caller(3)).headers()).containsEntry("Retry-After", "110");
  }

  @Test
  void aForgedPassedOnUsedOrExpiredTicketIsANewcomer() {
    open("1/min paced", "waiting-room");
    List<String> tickets = IntStream.range(0, 9).mapToObj(this::ticket).toList();
    site.clock.advance(Duration.ofMinutes(1));
    String first = tickets.get(0);
    String earlier = first.substring(0, 32) + tickets.get(8).substring(32);
    assertNewcomer(show(8, earlier), earlier);
    assertNewcomer(show(0, first + "\"<"), first);
    assertNewcomer(show(1, first), first);
    assertNewcomer(site.send(caller(0).with("Weir-Ticket", first).with("User", "eve")), first);
    assertThat(show(0, first).status()).isEqualTo(200);
    assertNewcomer(show(0, first), first);
    site.clock.advance(Duration.ofMinutes(3));
    assertNewcomer(show(1, tickets.get(1)), tickets.get(1));
    assertThat(show(2, tickets.get(2)).status()).isEqualTo(200);
  }

  private static void assertNewcomer(Answer answer, String shown) {
    assertThat(answer.headers().get("Weir-Ticket")).hasSize(48).isNotEqualTo(shown);
    assertThat(Integer.parseInt(answer.headers().get("Retry-After"))).isGreaterThan(8 * 60);
  }

  @Test
  void aUserKeepsTheTicketAtAnotherAddress() {
    open("1/min paced", "waiting-room");
    String ticket = site.send(caller(1).with("User", "ann")).headers().get("Weir-Ticket");
    site.clock.advance(Duration.ofMinutes(1));
    assertThat(site.status(caller(2).with("User", "ann").with("Weir-Ticket", ticket)))
        .isEqualTo(200);
  }

  @Test
  void oneTicketLetsOneOfManyParallelRequestsIn() {
    open("1/min burst 1", "waiting-room");
    String ticket = ticket(1);
    site.clock.advance(Duration.ofMinutes(1));
    List<Integer> statuses = new CopyOnWriteArrayList<>();
    Threads.together(16, thread -> statuses.add(show(1, ticket).status()));
    assertThat(statuses).containsOnlyOnce(200);
  }

  @Test
  void hoardedTicketsDoNotComeInAllAtOnce() {
    open("1/s paced", "waiting-room");
    List<String> tickets = IntStream.range(0, 50).mapToObj(this::ticket).toList();
    site.clock.advance(Duration.ofSeconds(50));
    assertThat(IntStream.range(0, 50).filter(i -> show(i, tickets.get(i)).status() == 200))
        .hasSize(4);
    assertThat(show(49, tickets.get(49)).headers()).containsEntry("Weir-Ticket", tickets.get(49));
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(show(49, tickets.get(49)).status()).isEqualTo(200);
  }

  @Test
  void theRoomIsBoundedAndOneAddressCannotFillIt() {
    open("1/s paced", "waiting-room:200s");
    assertThat(Stream.generate(() -> ticket(0)).limit(300).filter(t -> t != null)).hasSize(150);
    assertThat(IntStream.range(1, 300).mapToObj(this::ticket).filter(t -> t != null)).hasSize(50);
    assertThat(site.send(caller(300)).headers()).doesNotContainKey("Weir-Fallback");
  }

  @Test
  void inASlowRoomAnAddressThatLeavesHoldsUpOthersByFourTurns() {
    open("1/min paced", "waiting-room");
    assertThat(Stream.generate(() -> ticket(0)).limit(30).filter(t -> t != null)).hasSize(22);
    Answer answer = site.send(caller(1));
    assertThat(answer.body()).contains("\"position\":5,\"wait\":300}");
    String ticket = answer.headers().get("Weir-Ticket");
    site.clock.advance(Duration.ofSeconds(299));
    assertThat(show(1, ticket).status()).isEqualTo(429);
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(show(1, ticket).status()).isEqualTo(200);
  }

  @Test
  void aRequestThatAnotherRuleRefusesNeitherGetsNorLosesATicket() {
    open("1/min paced", "waiting-room", "rules.own.match: /*", "rules.own.limit: 1/10s");
    site.weir.rule("own").tryAcquire("10.0.0.1");
    assertThat(ticket(1)).isNull();
    String ticket = ticket(2);
    site.clock.advance(Duration.ofMinutes(1));
    site.weir.rule("own").tryAcquire("10.0.0.2");
    assertThat(show(2, ticket).status()).isEqualTo(429);
    site.clock.advance(Duration.ofSeconds(10));
    assertThat(show(2, ticket).headers()).doesNotContainKey("Retry-After");
  }

  @Test
  void anAddressThatKeepsAskingHoldsItsShareButOneThatComesInIsNotBounded() {
    open("1/s paced", "waiting-room:200s");
    for (int second = 0; second < 1000; second++) {
      IntStream.range(0, 3).forEach(i -> ticket(0));
      site.clock.advance(Duration.ofSeconds(1));
    }
    // A quarter of the room is free.
    assertThat(IntStream.range(100, 145).mapToObj(this::ticket)).doesNotContainNull();
    site.clock.advance(Duration.ofSeconds(200));
    for (int i = 0; i < 50; i++) {
      ticket(2);
      String ticket = ticket(1);
      site.clock.advance(Duration.ofSeconds(40));
      assertThat(show(1, ticket).status()).isEqualTo(200);
      site.status(caller(3 + i));
    }
  }

  @Test
  void holdersAndNewcomersTogetherKeepToTheRate() {
    open("10/s paced", "waiting-room");
    List<String> tickets = IntStream.range(0, 300).mapToObj(this::ticket).toList();
    site.clock.advance(Duration.ofSeconds(31));
    int admitted = 0;
    for (int i = 0; i < 300; i++) {
      admitted +=
          (show(i, tickets.get(i)).status() == 200 ? 1 : 0)
              + (site.status(caller(1000 + i)) == 200 ? 1 : 0);
      site.clock.advance(Duration.ofMillis(100));
    }
    assertThat(admitted).isBetween(300, 322);
  }

  @Test
  void aRaisedLimitBringsTheTurnsForward() {
    open("1/s paced", "waiting-room");
    List<String> tickets = IntStream.range(0, 100).mapToObj(this::ticket).toList();
    site.weir.control().override("rules.default.limit", "10/s paced", "ann");
    assertThat(site.send(caller(100)).body()).contains("\"position\":101,");
    assertThat(show(99, tickets.get(99)).body()).contains("\"position\":100,\"wait\":10}");
    site.clock.advance(Duration.ofSeconds(10));
    assertThat(show(99, tickets.get(99)).status()).isEqualTo(200);
  }

  @Test
  void aLoweredLimitStillAdmitsHoldersAndLeavesNoLongerQueueThanTheRoom() {
    open("10/s paced", "waiting-room:30s");
    List<String> tickets = IntStream.range(0, 300).mapToObj(this::ticket).toList();
    site.weir.control().override("rules.default.limit", "1/s paced", "ann");
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(show(0, tickets.get(0)).status()).isEqualTo(200);
    assertThat(ticket(300)).isNull();
    site.clock.advance(Duration.ofSeconds(3));
    assertThat(site.send(caller(300)).headers())
        .containsEntry("Retry-After", "29")
        .containsKey("Weir-Ticket");
  }

  @Test
  void aTicketIsUsedOnceWhereItsPermitComesBack() {
    open("1/min paced", "waiting-room", "count: 401");
    String ticket = ticket(0);
    IntStream.range(1, 9).forEach(this::ticket);
    site.clock.advance(Duration.ofMinutes(1));
    show(0, ticket).end();
    assertThat(show(0, ticket).status()).isEqualTo(429);
  }

  @Test
  void aHolderWhoAsksAgainIsNotBanned() {
    site = sites.start("limit: 1/min paced", "fallback: waiting-room", "ban: 1h", "ban-after: 2");
    site.send(caller(0));
    String ticket = ticket(0);
    assertThat(Stream.generate(() -> show(0, ticket).body()).limit(5))
        .allMatch(b -> b.contains(ticket));
  }

  @Test
  void aBrowserGetsAPageAndACookieButNotForAWrite() {
    open("1/min paced", "waiting-room");
    Answer page = site.send(caller(1).with("Accept", "text/html"));
    assertThat(page.body()).contains("http-equiv=\"refresh\"", "id=\"position\">1<", "60 seconds");
    assertThat(page.headers()).containsEntry("Cache-Control", "no-store");
    String[] cookie = page.headers().get("Set-Cookie").split("[=;]", 3);
    assertThat(cookie[2]).contains("Path=/shop", "HttpOnly", "Max-Age=180");
    assertThat(site.send(new FakeRequest("POST /").with("Accept", "text/html")).headers())
        .doesNotContainKey("Weir-Ticket");
    site.clock.advance(Duration.ofMinutes(1));
    assertThat(site.status(caller(1).with("Cookie-" + cookie[0], cookie[1]))).isEqualTo(200);
  }
}
