package dev.weir.it.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hawkular.agent.prometheus.text.TextPrometheusMetricDataParser;
import org.hawkular.agent.prometheus.types.Counter;
import org.hawkular.agent.prometheus.types.Gauge;
import org.hawkular.agent.prometheus.types.Metric;
import org.hawkular.agent.prometheus.types.MetricFamily;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The Prometheus endpoints of a WAR without Micrometer, read by a parser that is not ours. */
@TestInstance(PER_CLASS)
abstract class ScrapeSpec {
  private static final String RULES =
      """
      rules:
        plain:  {match: /plain,  by: user, limit: 7/h}
        soft:   {match: /soft,   by: user, limit: 5/h, fallback: proceed}
        trial:  {match: /trial,  by: user, limit: 3/h, mode: shadow}
        slots:  {match: /ends/*, concurrency: 1, wait: 1h, breaker: on}
        wall:   {match: /metrics, limit: 0}
      """;
  private static final String SCRAPER = "token-of-the-scraper";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .bareWar()
                .endings()
                .okServlet("/*")
                .yaml(RULES)
                .console("ConsoleServlet", "/weir/*", Operator.TOKEN)
                .console("MetricsServlet", "/metrics/*", "token=" + SCRAPER));
  }

  @Test
  void countsEqualWhatTheClientsSaw() throws IOException {
    Map<String, Long> plain = answersTo("/plain");
    Map<String, Long> soft = answersTo("/soft");
    Map<String, Long> trial = answersTo("/trial");

    assertThat(List.of(plain, soft, trial))
        .containsExactly(
            Map.of("ok", 14L, "429", 46L), Map.of("ok", 10L, "degraded", 50L), Map.of("ok", 60L));
    assertThat(scrape())
        .containsEntry("weir_requests_total{outcome=allowed, rule=plain}", plain.get("ok"))
        .containsEntry("weir_requests_total{outcome=refused, rule=plain}", plain.get("429"))
        .containsEntry("weir_refusals_total{cause=limit, rule=plain}", plain.get("429"))
        .containsEntry("weir_requests_total{outcome=allowed, rule=soft}", soft.get("ok"))
        .containsEntry("weir_requests_total{outcome=degraded, rule=soft}", soft.get("degraded"))
        .containsEntry("weir_requests_total{outcome=refused, rule=soft}", 0L)
        .containsEntry("weir_requests_total{outcome=allowed, rule=trial}", 6L)
        .containsEntry("weir_requests_total{outcome=would-refuse, rule=trial}", 54L)
        .isEqualTo(parse(new Operator(app).get("/metrics")));
  }

  /** Two users, each on two threads. */
  private Map<String, Long> answersTo(String path) {
    List<CompletableFuture<List<Response>>> clients =
        IntStream.range(0, 4)
            .mapToObj(i -> app.get(path).user("user" + i % 2))
            .map(
                call ->
                    supplyAsync(
                        () -> Stream.generate(call::send).limit(15).toList(),
                        job -> new Thread(job).start()))
            .toList();
    return clients.stream()
        .flatMap(client -> client.join().stream())
        .collect(groupingBy(r -> r.status() == 200 ? r.body() : "" + r.status(), counting()));
  }

  @Test
  void gaugesShowSlotsWaitersBreakersAndOverrides() throws IOException {
    var operator = new Operator(app);
    Held running = new Held(app, app.get("/ends/plain")).started();
    Held waiting = new Held(app, app.get("/ends/plain"));
    app.awaitLoad("slots 1+1");
    Map<String, Long> busy = scrape();
    running.release();
    waiting.started().release();
    operator.does("override", "{'key': 'rules.slots.breaker', 'value': 'open'}");
    Map<String, Long> forced = scrape();
    operator.does("undo", "{'key': 'rules.slots.breaker'}");

    assertThat(busy)
        .containsEntry("weir_slots_limit{rule=slots}", 1L)
        .containsEntry("weir_slots_used{rule=slots}", 1L)
        .containsEntry("weir_waiting{rule=slots}", 1L)
        .containsEntry("weir_breaker_state{rule=slots, state=closed}", 1L)
        .containsEntry("weir_store_up{}", 1L)
        .containsEntry("weir_overrides{}", 0L);
    assertThat(forced)
        .containsEntry("weir_waiting{rule=slots}", 0L)
        .containsEntry("weir_breaker_state{rule=slots, state=closed}", 0L)
        .containsEntry("weir_breaker_state{rule=slots, state=open}", 1L)
        .containsEntry("weir_overrides{}", 1L);
  }

  @Test
  void aScrapeNeedsItsTokenWhichOpensNothingElse() {
    assertThat(app.get("/metrics").status()).isEqualTo(401);
    assertThat(asScraper("/weir/api/state").status()).isEqualTo(401);
  }

  @Test
  void noSpellingOfItsPathReachesTheApplicationPastTheRules() {
    assertThat(List.of("/metrics/", "/metrics/index.html"))
        .map(path -> app.get(path).status())
        .containsOnly(401);
  }

  private Call asScraper(String path) {
    return app.get(path).header("Authorization", "Bearer " + SCRAPER);
  }

  private Map<String, Long> scrape() throws IOException {
    return parse(asScraper("/metrics"));
  }

  private static Map<String, Long> parse(Call call) throws IOException {
    Response response = call.send();
    assertThat(response.header("Content-Type")).startsWith("text/plain").contains("version=0.0.4");
    var parser =
        new TextPrometheusMetricDataParser(
            new ByteArrayInputStream(response.body().getBytes(UTF_8)));
    Map<String, Long> values = new HashMap<>();
    for (MetricFamily family; (family = parser.parse()) != null; ) {
      for (Metric metric : family.getMetrics()) {
        double value =
            family.getName().endsWith("_total")
                ? ((Counter) metric).getValue()
                : ((Gauge) metric).getValue();
        values.put(family.getName() + new TreeMap<>(metric.getLabels()), (long) value);
      }
    }
    return values;
  }
}
