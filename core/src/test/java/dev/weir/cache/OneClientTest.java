package dev.weir.cache;

import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spi.ResponseListener;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What one client's requests do to the pages that others use. */
class OneClientTest {
  private static final String GREEDY = "203.0.113.66";
  private static final String ANN = "198.51.100.1";
  private static final Page PAGE = Page.ok("x".repeat(10_000));
  private static final Page GONE = new Page(404, "", List.of());

  /** It has room for about 170 entries, and an anonymous page that is not public makes two. */
  private final Site site =
      Requests.site("fallback: cache, shared-cache", "cache-size: 2MB", "cache-entry-size: 100kB");

  @AfterEach
  void close() {
    site.weir.close();
  }

  private static String other(int index) {
    return "198.51.100." + (1 + index % 20);
  }

  private boolean has(FakeRequest request) {
    return site.status(request.from("192.0.2.200")) == 200;
  }

  private long kept(String prefix, int pages) {
    return IntStream.range(0, pages).filter(i -> has(refused(prefix + i))).count();
  }

  private void flood(int times, IntFunction<FakeRequest> junk) {
    for (int i = 0; i < 200 * times; i++) {
      site.serve(junk.apply(i / times).from(GREEDY), PAGE);
    }
  }

  private void flood(int times) {
    flood(times, i -> passing("/junk?" + i));
  }

  @ParameterizedTest
  @CsvSource({"20, 1", "20, 2", "20, 3", "1, 1", "1, 2"})
  void itsUrlsLeaveTheOthersPages(int fillers, int times) {
    for (int i = 0; i < 20; i++) {
      site.serve(passing("/page" + i).from(other(i % fillers)), PAGE);
    }

    flood(times);
    flood(times);

    assertThat(kept("/page", 20)).isEqualTo(20);
  }

  @Test
  void soDoItsOwnPagesUnderMadeUpKeys() {
    for (int i = 0; i < 20; i++) {
      site.serve(passing("/own").with("Key", "k" + i).from(other(i)), PAGE);
    }

    flood(2, i -> passing("/own").with("Key", "made up " + i));

    assertThat(IntStream.range(0, 20))
        .allMatch(i -> site.status(refused("/own").with("Key", "k" + i).from(other(i))) == 200);
  }

  /** These are more than half of the cache, and so more than one client could keep. */
  @ParameterizedTest
  @ValueSource(strings = {ANN, GREEDY})
  void pagesThatOthersUseStayWhoeverFetchedThem(String filler) {
    for (int i = 0; i < 130; i++) {
      var page = Page.ok(PAGE.body(), "Cache-Control: public");
      site.serve(passing("/page" + i).from(filler), page);
      site.send(refused("/page" + i).from(GREEDY));
      site.send(refused("/page" + i).from(other(i)));
      site.send(refused("/page" + i).from(other(i + 1)));
    }

    flood(2);

    assertThat(kept("/page", 130)).isEqualTo(130);
  }

  @Test
  void aloneItMayUseTheWholeCacheAndThenMakesRoom() {
    flood(1);
    assertThat(kept("/junk?", 200)).isGreaterThan(80);

    for (int i = 0; i < 20; i++) {
      site.serve(passing("/page" + i).from(ANN), PAGE);
    }
    assertThat(kept("/page", 20)).isEqualTo(20);
  }

  @Test
  void aFloodFromManyAddressesSparesWhatIsInUse() {
    site.serve(passing("/home").from(ANN), Page.ok("x".repeat(50_000)));
    assertThat(has(refused("/home"))).isTrue();

    for (int i = 0; i < 1000; i++) {
      site.serve(passing("/junk?" + i).from("10.0." + i / 250 + "." + i % 250), PAGE);
    }

    assertThat(has(refused("/home"))).isTrue();
  }

  @Test
  void itsVariantsLeaveTheOthers() {
    var page = Page.ok("page", "Vary: Accept-Language");
    for (int i = 0; i < 12; i++) {
      site.serve(passing("/a").with("Accept-Language", "l" + i).from(other(i)), page);
    }

    for (int i = 0; i < 100; i++) {
      site.serve(passing("/a").with("Accept-Language", "odd" + i).from(GREEDY), page);
      site.send(refused("/a").with("Accept-Language", "odd" + i).from(GREEDY));
    }

    assertThat(IntStream.range(0, 12))
        .allMatch(i -> has(refused("/a").with("Accept-Language", "l" + i)));
  }

  private void stall(String target, int bytes) throws IOException {
    ResponseListener listener = site.send(passing(target).from(GREEDY)).exchange().listen(null);
    listener.copy(OutputStream.nullOutputStream()).write(new byte[bytes]);
  }

  @Test
  void itsSlowReadsNeitherPushOutPagesNorKeepNewOnesAway() throws IOException {
    for (int i = 0; i < 70; i++) {
      site.serve(passing("/page" + i).from(other(i)), PAGE);
    }

    for (int i = 0; i < 200; i++) {
      stall("/slow?" + i, 10_000);
    }

    assertThat(kept("/page", 70)).isEqualTo(70);
    site.serve(passing("/new").from(ANN), PAGE);
    assertThat(has(refused("/new"))).isTrue();
  }

  @Test
  void itsSlowReadsDoNotKeepAPageFromBeingRenewed() throws IOException {
    site.serve(passing("/a").from(ANN), Page.ok("old", "Cache-Control: public"));
    site.clock.advance(ofSeconds(5));
    for (int i = 0; i < 20; i++) {
      stall("/a", 1);
    }

    site.serve(passing("/a").from(ANN), Page.ok("new", "Cache-Control: public"));

    assertThat(site.send(refused("/a")).body()).isEqualTo("new");
  }

  /** "Aa" and "BB" have the same hash code. */
  @ParameterizedTest
  @ValueSource(strings = {"/Aa", "/BB"})
  void itsLargeResponseKeepsNoOtherFromBeingCopied(String target) {
    site.serve(passing(target).from(GREEDY), Page.ok("x".repeat(100_001)));

    site.serve(passing("/Aa").from(ANN), PAGE);

    assertThat(has(refused("/Aa"))).isTrue();
  }

  @Test
  void whatItDropsElsewhereStopsNoCopy() {
    site.serve(
        passing("/Aa").from(ANN),
        PAGE,
        () -> {
          site.serve(costing(0, "POST /BB").from(GREEDY), PAGE);
          site.serve(passing("/BB").from(GREEDY), GONE);
        });

    assertThat(has(refused("/Aa"))).isTrue();
  }

  /** Ten rounds of a visit, and of a request from another address that changes nothing. */
  private void dropInVain(String line, Page answer) {
    for (int i = 0; i < 10; i++) {
      site.serve(passing("/a").from(ANN), PAGE);
      site.serve(costing(0, line).from(GREEDY), answer);
    }
    site.serve(passing("/a").from(ANN), PAGE);
    assertThat(has(refused("/a"))).isTrue();
  }

  /** No earlier answer shows that this one is not true for all. */
  @ParameterizedTest
  @CsvSource({"404,", "401,", "302,", "200, Cache-Control: private"})
  void aPageIsWithdrawnHoweverOftenItHasComeBack(int status, String header) {
    var answer = new Page(status, "no", header == null ? List.of() : List.of(header));
    dropInVain("GET /a", answer);

    site.serve(passing("/a").from(GREEDY), answer);

    assertThat(has(refused("/a"))).isFalse();
  }

  @Test
  void aPostDropsThePageHoweverManyHaveChangedNothing() {
    dropInVain("POST /a", Page.ok("saved"));

    site.serve(costing(0, "POST /a").from(GREEDY), Page.ok("deleted"));

    assertThat(has(refused("/a"))).isFalse();
  }
}
