package dev.weir.metrics.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.weir.Weir;
import dev.weir.metrics.internal.Meters.Metric;
import dev.weir.metrics.internal.Meters.Series;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Weir's meters for a Prometheus scrape, under the names that Micrometer would give them. */
public final class PrometheusText {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private PrometheusText() {}

  /** The body of one scrape, which is sent as {@link #CONTENT_TYPE}. */
  public static String of(Weir weir) {
    var text = new StringBuilder();
    Meters.of(weir.control()).stream()
        .collect(groupingBy(Series::metric, TreeMap::new, toList()))
        .forEach((metric, all) -> write(metric, all, text));
    return text.toString();
  }

  private static void write(Metric metric, List<Series> all, StringBuilder text) {
    String name = metric.id.replace('.', '_') + (metric.isCounter ? "_total" : "");
    text.append("# HELP %s %s\n".formatted(name, metric.help));
    text.append("# TYPE %s %s\n".formatted(name, metric.isCounter ? "counter" : "gauge"));
    for (Series series : all) {
      text.append(name).append(labels(series.tags()));
      text.append(' ').append(series.read()).append('\n');
    }
  }

  private static String labels(List<String> tags) {
    var labels = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 0; i < tags.size(); i += 2) {
      String value =
          tags.get(i + 1).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      labels.add(tags.get(i) + "=\"" + value + '"');
    }
    return labels.toString();
  }
}
