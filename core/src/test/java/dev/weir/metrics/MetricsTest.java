package dev.weir.metrics;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.control.Control;
import dev.weir.metrics.internal.PrometheusText;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.testing.MapStore;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  private static final String RULES =
      """
      rules:
        sms:    {match: none, limit: 2/h, ban: manual}
        prices: {match: none, concurrency: 3, breaker: on}
      """;

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private Path file;
  private Weir weir;
  private WeirMetrics metrics;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    file = Files.writeString(directory.resolve("weir.yaml"), RULES);
    var store = new MapStore.Provider();
    store.isShared = false;
    weir = Weir.builder().config(file.toString()).store(store).build();
    metrics = new WeirMetrics(weir);
    metrics.bindTo(registry);
  }

  @AfterEach
  void stop() {
    weir.close();
  }

  private List<String> scrape() {
    return registry.scrape().lines().map(line -> line.replaceFirst("\\.0$", "")).toList();
  }

  private void annotate(String name) {
    weir.annotatedRules().declare(name, List.of(new Parameter("limit", "1/h", "@RateLimit")));
  }

  @Test
  void micrometerAndTheTextSayTheSame() {
    annotate("Orders#get(\"a\\b\", Größe)");
    for (int i = 0; i < 5; i++) {
      weir.rule("sms").tryAcquire("ann");
    }
    weir.rule("sms").client("bob").ban(Duration.ofHours(1));
    weir.control().override(Control.MASTER_SWITCH, "degrade", "ann");
    System.gc(); // A registry holds what it reads only weakly.

    assertThat(scrape())
        .contains(
            "weir_requests_total{outcome=\"allowed\",rule=\"sms\"} 2",
            "weir_requests_total{outcome=\"refused\",rule=\"sms\"} 3",
            "weir_bans_total{rule=\"sms\"} 1",
            "weir_slots_limit{rule=\"prices\"} 3",
            "weir_master_switch 1")
        .containsExactlyInAnyOrderElementsOf(PrometheusText.of(weir).lines().toList());
  }

  @Test
  void metersFollowAnnotationsAndOverrides() {
    annotate("orders");
    weir.rule("orders").tryAcquire("ann");
    weir.control().override("rules.sms.concurrency", "7", "ann");

    assertThat(scrape())
        .contains(
            "weir_requests_total{outcome=\"allowed\",rule=\"orders\"} 1",
            "weir_slots_limit{rule=\"sms\"} 7");

    weir.control().undo("rules.sms.concurrency", "ann");

    assertThat(scrape()).noneMatch(line -> line.startsWith("weir_slots_limit{rule=\"sms\"}"));
  }

  @Test
  void metersFollowReloadsAndTellOfFailedOnes() throws IOException {
    Files.writeString(file, RULES.replace("prices:", "quotes:"));
    until(
        "the new rule has meters", () -> scrape().contains("weir_slots_limit{rule=\"quotes\"} 3"));
    until("the old one has none", () -> !registry.scrape().contains("prices"));

    Files.writeString(file, "rules: [");

    until("the edit is refused", () -> scrape().contains("weir_reload_failures_total 1"));
    assertThat(scrape()).contains("weir_reload_failing 1");
  }

  @Test
  void closingTakesTheMetersOutForGood() {
    metrics.close();
    annotate("orders");

    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void tagsGoOnEveryMeter() {
    metrics.close();
    new WeirMetrics(weir, Tags.of("shop", "north")).bindTo(registry);

    assertThat(registry.getMeters())
        .isNotEmpty()
        .allMatch(m -> "north".equals(m.getId().getTag("shop")));
  }

  @Test
  void aRegistryThatThrowsHarmsNoChange() {
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                throw new IllegalStateException();
              }
            });

    annotate("orders");

    assertThat(weir.rule("orders").tryAcquire("ann").allowed()).isTrue();
  }
}
