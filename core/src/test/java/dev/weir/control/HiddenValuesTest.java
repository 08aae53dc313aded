package dev.weir.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.metrics.internal.PrometheusText;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that an operator sees shows a secret value, whatever its source. */
class HiddenValuesTest {
  private static final String SECRET = "hunter2";

  private final List<Site> sites = new ArrayList<>();

  private Site start(String... settings) {
    sites.add(new Site(settings));
    return sites.get(sites.size() - 1);
  }

  @AfterEach
  void close() {
    sites.forEach(site -> site.weir.close());
    System.clearProperty("VEILED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"header:Key", "cookie:c", "session", "query:q", "form:f", "json:/j"})
  void inLogsEventsMetricsAndLists(String by) {
    Site site = start("by: " + by, "limit: 1/h", "ban: 1h");
    Control control = site.weir.control();
    List<Object> shown = new ArrayList<>();
    control.addListener(shown::add);
    var request =
        new FakeRequest("POST /?q=" + SECRET)
            .with("Key", SECRET)
            .with("Cookie-c", SECRET)
            .with("Session", SECRET);
    site.weir.rule("default").tryAcquire(SECRET);

    try (var logs = new Logs()) {
      site.send(
          by.startsWith("json")
              ? request.json("{\"j\":\"" + SECRET + "\"}")
              : request.form("f=" + SECRET));
      shown.addAll(logs.lines());
    }
    Client client = control.rules().get(0).mostRefused(1).get(0).client();
    shown.addAll(List.of(client, client.id(), PrometheusText.of(site.weir)));

    assertThat(shown.toString()).contains("has banned #").doesNotContain(SECRET);
  }

  @Test
  void aShownHashCannotBeFoundByTryingValuesElsewhere() {
    assertThat(labelOnANewNode()).isNotEqualTo(labelOnANewNode());
  }

  private String labelOnANewNode() {
    return start("by: header:Key", "limit: 1/h").weir.rule("default").client(SECRET).toString();
  }

  @Test
  void aSourceIsListedWithoutWhatItsPlaceholderExpandsTo() {
    System.setProperty("VEILED", SECRET);
    Site site = start("by: header:${VEILED}", "limit: 1/h");

    assertThat(site.weir.control().rules().get(0).by()).containsExactly("header");
  }

  @ParameterizedTest
  @CsvSource({"limit, 80211", "store-timeout, 80211"})
  void anErrorSuggestsNothingThatIsMadeOfAPlaceholdersValue(String key, String value) {
    System.setProperty("VEILED", value);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> start(key + ": ${VEILED}"))
        .withMessageContaining("${VEILED}")
        .withMessageNotContaining("211");
  }
}
