package dev.weir.config;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the translations of docs/comparison.md as the page gives them. */
class ComparisonTest {
  private static final Pattern SETTING = Pattern.compile("`([a-z.-]+: [^`]+)`");
  private static final int ZONES = 5;

  private Site site;

  @AfterEach
  void close() {
    if (site != null) {
      site.weir.close();
    }
  }

  /** Gives each of five rules the settings of the row that begins so. */
  private void translate(String original) throws IOException {
    String row =
        Files.readAllLines(Path.of("../docs/comparison.md")).stream()
            .filter(line -> line.contains("| " + original))
            .findFirst()
            .orElseThrow();
    var settings = new ArrayList<String>();
    for (int zone = 0; zone < ZONES; zone++) {
      String rule = "rules.z" + zone + ".";
      settings.add(rule + "match: /z" + zone);
      SETTING
          .matcher(row)
          .results()
          .map(found -> found.group(1))
          .forEach(s -> settings.add(s.startsWith("max-waiting") ? s : rule + s));
    }
    site = new Site(settings.toArray(String[]::new));
  }

  /** How many of these requests at once pass, sooner or later. */
  private int passing(int requests) {
    var passed = new AtomicInteger();
    var threads = new ArrayList<Thread>();
    for (int i = 0; i < requests; i++) {
      threads.add(new Thread(() -> passed.addAndGet(site.status(get("/z0")) == 200 ? 1 : 0)));
      threads.get(i).start();
    }
    until("each waits or is answered", () -> alive(threads) == site.weir.rule("z0").waiting());
    site.clock.advance(Duration.ofSeconds(10));
    until("all are answered", () -> alive(threads) == 0);
    return passed.get();
  }

  private static long alive(List<Thread> threads) {
    return threads.stream().filter(Thread::isAlive).count();
  }

  @ParameterizedTest
  @CsvSource({
    "`limit_req rate=10r/s`, 60, 1",
    "`burst=20 nodelay`, 60, 21",
    "`burst=20` |, 60, 21",
    "`burst=100` |, 60, 60",
    "`burst=100` |, 110, 101",
    "`burst=20 delay=8`, 60, 21"
  })
  void asManyPassAsOnNginx(String original, int requests, int onNginx) throws IOException {
    translate(original);
    assertThat(passing(requests)).isEqualTo(onNginx);
  }

  @ParameterizedTest
  @CsvSource({"`limitForPeriod`", "a flow rule by QPS", "uniform queueing"})
  void aLimitOfAWholeResourceIsOneForAllClients(String original) throws IOException {
    translate(original);
    site.send(get("/z0").from("192.0.2.1"));
    assertThat(site.weir.rule("z0").tryAcquire("192.0.2.2", 0).resetAfter()).isPositive();
  }

  @Test
  void aBandwidthDeploys() throws IOException {
    translate("`limit_rate");
    assertThat(site.status(get("/z0"))).isEqualTo(200);
  }
}
