package dev.weir.cache;

import static dev.weir.cache.SharingTest.with;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static dev.weir.testing.Requests.site;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How long a response may be replayed, by its own headers. The clock starts on 1 January 2030. */
class FreshnessTest {
  private static final Page FAILURE = new Page(500, "", List.of());

  private final Site site = site("fallback: cache, shared-cache", "max-stale: 100s");

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void keep(String headers) {
    site.serve(passing("/a"), Page.ok("page", headers.split("\\s*&&\\s*")));
  }

  /** -1 is never. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cache-Control: max-age=2                                             | 100
          Cache-Control: no-cache                                              | 100
          Expires: 0                                                           | 100
          Cache-Control: max-age=2, must-revalidate                            | 1
          Cache-Control: public, MAX-AGE="2" && Cache-Control: Must-Revalidate | 1
          Cache-Control: private, max-age=2, must-revalidate                   | 1
          Cache-Control: max-age=9, max-age=2, must-revalidate                 | 1
          Cache-Control: no-cache, must-revalidate                             | -1
          Cache-Control: max-age=soon, must-revalidate                         | -1
          Cache-Control: max-age=-5, must-revalidate                           | -1
          Cache-Control: a="b, max-age=9", must-revalidate                     | -1
          Cache-Control: max-age=99999999999999999999, must-revalidate         | 100
          Cache-Control: max-age=2, proxy-revalidate                           | 1
          Cache-Control: max-age=2, s-maxage=5                                 | 4
          Cache-Control: private, max-age=2, s-maxage=0, proxy-revalidate      | 100
          Cache-Control: stale-if-error=0                                      | -1
          Cache-Control: max-age=2, stale-if-error=0                           | 1
          Cache-Control: max-age=2, stale-if-error=5                           | 7
          Cache-Control: max-age=2, stale-if-error=500                         | 100
          Cache-Control: max-age=2, stale-if-error=5, must-revalidate          | 1
          Cache-Control: max-age=9, must-revalidate && Age: 4                  | 4
          Cache-Control: max-age=9, must-revalidate && Age: 9                  | -1
          Cache-Control: max-age=9, must-revalidate && Age: old                | 8
          Cache-Control: must-revalidate && Expires: Tue, 01 Jan 2030 00:00:05 GMT | 4
          Cache-Control: must-revalidate && Expires: 0                         | -1
          Cache-Control: must-revalidate, max-age=2 && Expires: 0              | 1
          Cache-Control: must-revalidate, max-age=9 && Date: Mon, 31 Dec 2029 23:59:56 GMT | 4
          Cache-Control: must-revalidate && Date: Tue, 01 Jan 2030 01:00:00 GMT && Expires: Tue, 01 Jan 2030 01:00:05 GMT | 4
          """)
  void theLastSecondOfAReplay(String headers, int last) {
    keep(headers);

    for (int second = 0; second <= 101; second++) {
      assertThat(site.status(refused("/a")))
          .as("at %d", second)
          .isEqualTo(second <= last ? 200 : 429);
      assertThat(site.serve(passing("/a"), FAILURE).status()).isEqualTo(second <= last ? 200 : 500);
      site.clock.advance(ofSeconds(1));
    }
  }

  @Test
  void theAgeGoesOnFromTheOriginals() {
    keep("Age: 500");
    site.clock.advance(ofSeconds(7));

    assertThat(site.send(refused("/a")).headers()).containsEntry("Age", "507");
  }

  @Test
  void anOlderResponseDoesNotOutliveTheOneThatReplacedIt() {
    keep("Cache-Control: max-age=2");
    site.clock.advance(ofSeconds(1));
    keep("Cache-Control: public, max-age=2, must-revalidate");
    site.clock.advance(ofSeconds(2));

    assertThat(site.status(refused("/a"))).isEqualTo(429);
  }

  @ParameterizedTest
  @CsvSource({
    "stale-if-error=4,429",
    "stale-if-error=5,200",
    "max-stale=4,429",
    "max-stale,200",
    "no-cache,200"
  })
  void aRequestMayBoundHowStaleItsAnswerIs(String control, int status) {
    keep("Cache-Control: max-age=2");
    site.clock.advance(ofSeconds(7));

    assertThat(site.status(refused("/a").with("Cache-Control", control))).isEqualTo(status);
  }

  @Test
  void aResponseThatCanNeverBeReplayedIsLogged() {
    try (var logs = new Logs()) {
      keep("Cache-Control: max-age=0, must-revalidate");

      assertThat(logs.lines()).singleElement().asString().contains("must-revalidate", "no-cache");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          X: gzip, br        | X: gzip,br          | 200
          X: en; q=1 , de    | X: en;q=1,de        | 200
          X: gzip && X: br   | X: gzip,  br        | 200
          X: a b             | X: ab               | 429
          X: "a, b"          | X: "a,b"            | 429
          X: "a\\", b"       | X: "a\\",b"         | 429
          """)
  void varyValuesThatDifferOnlyInSpacesAreTheSame(String one, String other, int status) {
    site.serve(with(passing("/a"), one), Page.ok("page", "Vary: X"));

    assertThat(site.status(with(refused("/a"), other))).isEqualTo(status);
  }
}
