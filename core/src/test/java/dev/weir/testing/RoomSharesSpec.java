package dev.weir.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Sale.Visitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What one address can do to the others in a waiting room. */
public abstract class RoomSharesSpec {
  private static final String HEAVY = "203.0.113.9";

  /** The address's first ten turns, the two seconds that a holder may be late, and rounding. */
  private static final long LITTLE = 6_000;

  /** Starts the nodes of one application, on a fresh store. */
  protected abstract Site[] start(String... settings);

  private Sale open(String step) {
    var sale = new Sale(start(Sale.rule(step)));
    assertThat(sale.send("198.51.100.1", null).status()).isEqualTo(200);
    return sale;
  }

  private Sale open() {
    return open("waiting-room:10min");
  }

  @Test
  void anAddressHoldsTwoHundredTurnsWhichGoToThoseBehindIfItLeaves() {
    Sale sale = open();
    assertThat(sale.take(HEAVY, 920)).hasSize(200);
    assertThat(sale.send("192.0.2.1", null).body()).contains("\"position\":22,\"wait\":5}");
    List<Visitor> behind = Stream.generate(sale::visit).limit(100).toList();

    sale.play();

    assertThat(behind).allMatch(visitor -> visitor.asks == 2);
    assertThat(behind.stream().map(Visitor::waited))
        .isSorted()
        .startsWith(5_000L)
        .endsWith(25_000L);
  }

  @Test
  void eachPlaceComesBackWhenItsTicketLapses() {
    Sale sale = open();
    sale.take(HEAVY, 200);
    List<Integer> places = new ArrayList<>();
    for (long time : List.of(120_000, 130_000, 160_000)) {
      sale.at(time, () -> places.add(sale.take(HEAVY, 210).size()));
    }

    sale.play();

    assertThat(places).containsExactly(0, 50, 150);
  }

  @Test
  void aUsedTicketGivesBackItsOwnPlaceAndNoOther() {
    Sale sale = open();
    List<String> tickets = sale.take(HEAVY, 200);
    List<Integer> places = new ArrayList<>();
    sale.at(1_000, () -> assertThat(sale.send(HEAVY, tickets.get(0)).status()).isEqualTo(200));
    for (long time : List.of(1_000, 121_000)) {
      sale.at(time, () -> places.add(sale.take(HEAVY, 20).size()));
    }

    sale.play();

    assertThat(places).containsExactly(1, 4);
  }

  @ParameterizedTest
  @CsvSource({"10min, 200", "20s, 75"})
  void parallelRequestsGetNoMorePlaces(String longest, int share) {
    Site[] nodes = start(Sale.rule("waiting-room:" + longest));
    var tickets = new AtomicInteger();
    Threads.together(16, thread -> tickets.addAndGet(new Sale(nodes).take(HEAVY, 30).size()));
    assertThat(tickets).hasValueBetween(share - 16, share);
  }

  @Test
  void anOfficeComesInWhenItWasToldAndNobodyOvertakesIt() {
    Sale sale = open();
    List<Visitor> office = Stream.generate(() -> sale.visit(HEAVY, 0)).limit(200).toList();
    List<Visitor> behind = sale.crowd(1, Sale.RATE, 30_000);

    sale.play();

    assertThat(office).allMatch(visitor -> visitor.waited() == visitor.firstTold);
    assertThat(behind).allMatch(visitor -> visitor.cameIn > 40_000 && visitor.asks <= 6);
    assertThat(behind.stream().map(visitor -> visitor.cameIn))
        .allMatch(time -> time <= 42_000 + behind.size() * 1000L / Sale.RATE);
  }

  @Test
  void officesAmongOtherVisitorsKeepTheirOrder() {
    Sale sale = open();
    var random = new Random(2);
    List<Visitor> all = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      int office = random.nextInt(4);
      all.add(office < 2 ? sale.visit("203.0.113." + office, 0) : sale.visit());
    }

    sale.play();

    for (int i = 0; i < all.size(); i++) {
      assertThat(all.get(i).waited() - (i + 1) * 1000L / Sale.RATE).isBetween(0L, 1_000L);
    }
  }

  @Test
  void anOfficeThatIsLateStillComesInThoughItsTurnsHaveGoneToOthers() {
    Sale sale = open();
    List<Visitor> office = Stream.generate(() -> sale.visit(HEAVY, 60_000)).limit(200).toList();
    List<Visitor> others = sale.crowd(3, Sale.RATE + 1, 150_000);

    sale.play();

    assertThat(office).allMatch(visitor -> visitor.cameIn > 60_000);
    assertThat(others).allMatch(visitor -> visitor.cameIn >= 0);
  }

  @Test
  void soDoesOneWhoseTicketsLapseWhileOthersFillTheRoute() {
    Sale sale = open();
    List<Visitor> office = Stream.generate(() -> sale.visit(HEAVY, 90_000)).limit(200).toList();
    office.forEach(visitor -> visitor.mayLoseTicket = true);
    List<Visitor> others = sale.crowd(3, Sale.RATE - 1, 200_000);

    sale.play();

    assertThat(office).allMatch(visitor -> visitor.waited() < 200_000);
    assertThat(others).allMatch(visitor -> visitor.cameIn >= 0);
  }

  @Test
  void allVisitorsMayHaveOneAddress() {
    Sale sale = open();
    List<Visitor> all = new ArrayList<>();
    sale.every(170, 0, 170_000, () -> all.add(sale.visit(HEAVY, 0)));

    sale.play();

    assertThat(all).allMatch(visitor -> visitor.waited() == visitor.firstTold);
  }

  @Test
  void anAddressThatKeepsAskingHardlyDelaysAnyone() {
    assertLittleDelay("10min", 5.5, 150_000);
  }

  /** Plays one crowd beside an address that never shows a ticket, and without that address. */
  protected void assertLittleDelay(String longest, double perSecond, long until) {
    var alone = new Site(Sale.rule("waiting-room:" + longest));
    var quiet = new Sale(alone);
    quiet.send("198.51.100.1", null);
    List<Visitor> without = quiet.crowd(4, perSecond, until);
    quiet.play();
    alone.weir.close();
    Sale sale = open("waiting-room:" + longest);
    sale.take(HEAVY, 210);
    sale.every(1000, 0, until, () -> sale.take(HEAVY, 6));
    List<Visitor> with = sale.crowd(4, perSecond, until);

    sale.play();

    for (int i = 0; i < without.size(); i++) {
      assertThat(with.get(i).waited())
          .isLessThan(without.get(i).waited() + LITTLE)
          .isEqualTo(with.get(i).firstTold);
    }
  }

  @Test
  void anAddressThatClaimsAFewOfItsTurnsDelaysOthersOnlyByThose() {
    Sale sale = open();
    List<String> tickets = sale.take(HEAVY, 200);
    for (int i = 9; i < 200; i += 10) {
      String ticket = tickets.get(i);
      sale.at((i + 1) * 200L, () -> assertThat(sale.send(HEAVY, ticket).status()).isEqualTo(200));
    }
    List<Visitor> behind = Stream.generate(sale::visit).limit(100).toList();

    sale.play();

    assertThat(behind).allMatch(visitor -> visitor.asks <= 4);
    assertThat(behind.get(99).waited()).isBetween(26_000L, 28_000L);
  }

  @Test
  void anOfficeBehindAnAddressThatHasLeftMovesUpToo() {
    Sale sale = open();
    sale.take(HEAVY, 200);
    List<Visitor> office = Stream.generate(() -> sale.visit("192.0.2.1", 0)).limit(50).toList();

    sale.play();

    assertThat(office).allMatch(visitor -> visitor.waited() <= 25_000);
  }

  @Test
  void hoardedTicketsThatAreShownTogetherDoNotKeepOthersOut() {
    Sale sale = open();
    List<String> hoard = new ArrayList<>(sale.take(HEAVY, 200).subList(10, 200));
    Runnable showFour =
        () -> {
          for (String ticket : List.copyOf(hoard.subList(0, Math.min(4, hoard.size())))) {
            if (sale.send(HEAVY, ticket).status() == 200) {
              hoard.remove(ticket);
            }
          }
        };
    sale.every(100, 60_000, 100_000, showFour);
    List<Visitor> others = new ArrayList<>();
    sale.every(300, 60_000, 100_000, () -> others.add(sale.visit()));

    sale.play();

    assertThat(hoard).hasSizeBetween(1, 150);
    assertThat(others).allMatch(visitor -> visitor.asks <= 2 && visitor.waited() <= 2_000);
  }

  @Test
  void madeUpAndUsedTicketsAreWorthNoMoreThanNone() {
    Sale sale = open();
    String used = sale.take(HEAVY, 200).get(0);
    var random = new Random(6);
    sale.every(
        100,
        1_000,
        30_000,
        () -> {
          sale.send(HEAVY, used);
          sale.send(HEAVY, used.substring(0, 40) + "%08x".formatted(random.nextInt()));
        });
    List<Visitor> others = sale.crowd(7, 3, 30_000);

    sale.play();

    assertThat(others).allMatch(visitor -> visitor.waited() <= LITTLE && visitor.asks <= 2);
  }
}
