package dev.weir.cache;

import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.ResponseListener;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BoundsTest {
  private final Site site =
      Requests.site("fallback: shared-cache", "cache-size: 200kB", "cache-entry-size: 20kB");

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void keep(String target, int bytes) {
    site.serve(passing(target), Page.ok("x".repeat(bytes)));
  }

  private boolean has(String target) {
    return site.status(refused(target)) == 200;
  }

  private long countOf(String prefix, int urls) {
    return IntStream.range(0, urls).filter(i -> has(prefix + i)).count();
  }

  @Test
  void aBodyMayBeAsLargeAsAnEntryAndNoLarger() {
    keep("/fits", 20_000);
    keep("/large", 20_001);

    assertThat(has("/fits")).isTrue();
    assertThat(has("/large")).isFalse();
  }

  @Test
  void aFloodOfUrlsStaysWithinTheBoundAndSparesWhatIsInUse() {
    keep("/home", 10_000);
    keep("/home", 10_000);

    for (int i = 0; i < 20_000; i++) {
      keep("/flood?" + i, 4000);
    }

    assertThat(has("/home")).isTrue();
    assertThat(countOf("/flood?", 20_000)).isBetween(20L, 190_000L / 4000);
  }

  @Test
  void urlsCountToo() {
    String path = "/" + "long".repeat(1000);
    for (int i = 0; i < 100; i++) {
      keep(path + i, 1);
    }

    assertThat(countOf(path, 100)).isBetween(5L, 200_000L / 4000);
  }

  @Test
  void aUrlHasFewVariantsAndKeepsThoseInUse() {
    site.serve(passing("/a"), Page.ok("usual", "Vary: X"));
    assertThat(has("/a")).isTrue();
    for (int i = 0; i < 100; i++) {
      site.serve(passing("/a").with("X", "" + i), Page.ok("odd", "Vary: X"));
    }

    assertThat(has("/a")).isTrue();
    assertThat(
            IntStream.range(0, 100)
                .filter(i -> site.status(refused("/a").with("X", "" + i)) == 200))
        .hasSize(Variants.MOST - 1);
  }

  @Test
  void copiesInProgressHaveHalfAtMostAndGiveItBack() throws IOException {
    for (int i = 0; i < 9; i++) {
      keep("/kept?" + i, 19_000);
    }
    assertThat(countOf("/kept?", 9)).isEqualTo(9);
    List<Exchange> slow = new ArrayList<>();
    int copying = 0;
    for (int i = 0; i < 50; i++) {
      slow.add(site.send(passing("/slow?" + i).from("10.0.0." + i)).exchange());
      ResponseListener listener = slow.get(i).listen(null);
      listener.copy(OutputStream.nullOutputStream()).write(new byte[20_000]);
      copying += listener.isCopying() ? 1 : 0;
    }

    assertThat(copying).isEqualTo(5);
    assertThat(countOf("/kept?", 9)).isEqualTo(4);

    slow.forEach(exchange -> exchange.finish(Outcome.UNKNOWN));
    keep("/after", 20_000);
    assertThat(has("/after")).isTrue();
    assertThat(countOf("/slow?", 50)).isZero();
  }
}
