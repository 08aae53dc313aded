package dev.weir.cache;

import static dev.weir.cache.SharingTest.with;
import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static dev.weir.testing.Requests.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which answers take a kept page back. */
class WithdrawalTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void answer(String requestHeaders, int status, String header) {
    site.serve(
        with(passing("/a"), requestHeaders == null ? "" : requestHeaders),
        new Page(status, "page", header == null ? List.of() : List.of(header)));
  }

  private boolean isKept(String headers) {
    return site.status(with(refused("/a"), headers == null ? "" : headers)) == 200;
  }

  @ParameterizedTest
  @CsvSource({
    "404,,false",
    "410,,false",
    "401,,false",
    "403,,false",
    "451,,false",
    "301,,false",
    "302,,false",
    "303,,false",
    "307,,false",
    "308,,false",
    "200,Cache-Control: no-store,false",
    "200,Vary: *,false",
    "200,Cache-Control: must-revalidate,false",
    "200,Set-Cookie: a=b,true",
    "206,,true",
    "304,,true",
    "400,,true",
    "406,,true",
    "412,,true",
    "429,Cache-Control: no-store,true",
    "503,Cache-Control: no-store,true"
  })
  void anAnswerThatSaysThatThePageIsGone(int status, String header, boolean isKept) {
    site = site("fallback: cache, shared-cache");
    // More often than it is copied, so that the last answer is not.
    for (int i = 0; i < 20; i++) {
      answer(null, 200, null);
    }

    answer(null, status, header);

    assertThat(isKept(null)).isEqualTo(isKept);
    answer(null, 200, null);
    assertThat(isKept(null)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # step       | filled by | with                  | answer to   | status | with                   | is kept
          shared-cache |           |                       |             | 200    | Cache-Control: private | false
          shared-cache |           |                       | Key: bad    | 403    |                        | true
          shared-cache |           |                       | Cookie: a=b | 404    |                        | true
          shared-cache |           |                       | User: ann   | 200    | Cache-Control: private | true
          shared-cache |           |                       | Cache-Control: no-store | 404 |               | true
          shared-cache | Key: ann  | Vary: Key             | Key: ann    | 401    |                        | false
          shared-cache | Key: ann  | Vary: Key             | Key: bob    | 404    |                        | true
          shared-cache | Key: ann  | Vary: Key             |             | 401    |                        | true
          cache        | User: ann |                       | User: ann   | 403    |                        | false
          cache        | User: ann |                       | User: ann   | 200    | Cache-Control: no-store | false
          cache        | User: ann |                       | User: bob   | 404    |                        | true
          cache        | User: ann |                       |             | 401    |                        | true
          cache        |           | Cache-Control: public |             | 401    |                        | false
          cache        |           | Cache-Control: public | User: ann   | 410    |                        | false
          cache        |           | Cache-Control: public | User: ann   | 403    |                        | true
          cache        |           | Cache-Control: public | User: ann   | 200    | Cache-Control: private | true
          cache        | Cookie: a=1 | Cache-Control: public | Cookie: a=1; id=2 | 200 | Cache-Control: private | true
          cache        | Key: ann  | Cache-Control: public | Key: bob    | 200    |                        | false
          cache        | Key: ann  | Cache-Control: public | Key: ann    | 403    |                        | false
          cache        | Key: ann  | Cache-Control: public | Key: bad    | 401    |                        | true
          """)
  void countsOnlyIfItsRequestCouldHaveFilledTheEntry(
      String step,
      String filler,
      String terms,
      String asker,
      int status,
      String header,
      boolean isKept) {
    site = site("fallback: " + step);
    answer(filler, 200, terms);
    assertThat(isKept(filler)).isTrue();

    answer(asker, status, header);

    assertThat(isKept(filler)).isEqualTo(isKept);
  }

  @Test
  void aPageThatIsNoLongerPublicIsKeptAnewAsWhatItIsNow() {
    site = site("fallback: shared-cache");
    answer(null, 200, "Cache-Control: public");
    site.serve(passing("/a"), Page.ok("plain"));

    assertThat(site.send(refused("/a")).body()).isEqualTo("plain");
  }

  @Test
  void neitherAHeadNorACheaperAnswerCounts() {
    site = site("fallback: shared-cache, proceed");
    var gone = new Page(404, "", List.of());
    site.serve(refused("/a"), gone, () -> answer(null, 200, null));
    site.serve(costing(0, "HEAD /a"), gone);

    assertThat(site.send(refused("/a")).body()).isEqualTo("page");
  }

  @ParameterizedTest
  @CsvSource({"cache,,429", "shared-cache,,429", "cache,Key: bad,200", "shared-cache,Key: bad,200"})
  void aCopyThatItHasOvertakenIsNotKept(String step, String asker, int status) {
    site = site("fallback: " + step);

    site.serve(passing("/a"), Page.ok("page", "Vary: Accept"), () -> answer(asker, 404, null));

    assertThat(site.status(refused("/a"))).isEqualTo(status);
  }
}
