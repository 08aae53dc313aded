package dev.weir.benchmarks.page;

import com.google.errorprone.annotations.FormatMethod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Panels of bars as SVG. It brings its own background, and so reads on a page of any colour. */
final class Chart {
  private static final int MARGIN = 28;
  private static final int PANEL_WIDTH = 420;
  private static final int PANEL_HEIGHT = 220;
  private static final int LABEL_WIDTH = 112;
  private static final int LONGEST_BAR = 220;
  private static final int LINE_HEIGHT = 24;

  /** A bar's label, and where the page has its figure: a table, a line's first cells, a heading. */
  private record Bar(String label, String table, List<String> line, String heading) {}

  private record Panel(String title, String unit, List<Bar> bars) {}

  private static final List<Panel> PANELS = List.of(memory(), heap(), filter(), redis());

  private Chart() {}

  private static Panel memory() {
    List<String> line = List.of("1", "50,000");
    return new Panel(
        "A decision in memory",
        "Nanoseconds, with 50,000 clients on one thread",
        bars(
            weir("memory", line, "Window"),
            peers("memory-peers", line, "Guava", "Resilience4j", "Bucket4j")));
  }

  private static Panel filter() {
    List<String> line = List.of();
    return new Panel(
        "The whole servlet filter",
        "Nanoseconds for a request, with 10,000 clients",
        bars(weir("filter", line, "Window"), peers("filter", line, "Bucket4j")));
  }

  private static Panel redis() {
    List<String> line = List.of("64 threads, 10,000 clients");
    return new Panel(
        "A decision through Redis",
        "Microseconds, over 64 threads with 10,000 clients",
        bars(weir("redis", line, "Window"), peers("redis", line, "Bucket4j", "Redisson")));
  }

  private static Panel heap() {
    List<String> line = List.of();
    return new Panel(
        "Heap for a client",
        "Bytes, after one request",
        bars(
            weir("heap", line, "Window, one request"),
            peers("heap", line, "Sentinel", "Guava", "Bucket4j", "Resilience4j")));
  }

  private static Stream<Bar> weir(String table, List<String> line, String window) {
    return Stream.of(
        new Bar("Weir, window", table, line, window),
        new Bar("Weir, bucket", table, line, "Bucket"));
  }

  private static Stream<Bar> peers(String table, List<String> line, String... names) {
    return Stream.of(names).map(name -> new Bar(name, table, line, name));
  }

  private static List<Bar> bars(Stream<Bar> weir, Stream<Bar> peers) {
    return Stream.concat(weir, peers).toList();
  }

  /** Leaves out the bars and panels whose figures the page lacks. */
  static String of(Page page) {
    var panels = new StringBuilder();
    int count = 0;
    for (Panel panel : PANELS) {
      Map<String, String> figures = new LinkedHashMap<>();
      for (Bar bar : panel.bars) {
        figures.put(bar.label, page.line(bar.table, bar.line).getOrDefault(bar.heading, ""));
      }
      figures.values().removeIf(String::isEmpty);
      if (!figures.isEmpty()) {
        panels.append(draw(panel, figures, count % 2 * PANEL_WIDTH, count / 2 * PANEL_HEIGHT));
        count++;
      }
    }
    return frame(panels.toString(), 2 * PANEL_WIDTH + MARGIN, (count + 1) / 2 * PANEL_HEIGHT);
  }

  private static String frame(String panels, int width, int height) {
    return format(
        """
      <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" height="%2$d" role="img">
      <title>Weir beside its peers</title>
      <style>
      svg { --paper: #fff; --line: #d0d7de; --ink: #1f2328; --soft: #59636e; --weir: #0a7ea4; --peer: #aeb8c2 }
      @media (prefers-color-scheme: dark) {
        svg { --paper: #0d1117; --line: #30363d; --ink: #e6edf3; --soft: #9aa5b1; --weir: #3cb8e0; --peer: #4d5866 }
      }
      text { font: 13px system-ui, -apple-system, "Segoe UI", sans-serif; fill: var(--soft) }
      .paper { fill: var(--paper); stroke: var(--line) }
      .title { font-size: 15px; font-weight: 600; fill: var(--ink) }
      .peer rect { fill: var(--peer) }
      .weir rect { fill: var(--weir) }
      .weir text { font-weight: 600; fill: var(--ink) }
      </style>
      <rect class="paper" x="0.5" y="0.5" width="%3$d" height="%4$d" rx="10"/>
      %5$s<text x="%6$d" y="%7$d" text-anchor="end">Shorter is better</text>
      </svg>
      """,
        width, height, width - 1, height - 1, panels, width - MARGIN, height - 14);
  }

  private static String draw(Panel panel, Map<String, String> figures, int left, int top) {
    var svg = new StringBuilder();
    svg.append(
        format(
            """
            <g transform="translate(%d %d)">
            <text class="title" y="12">%s</text>
            <text y="32">%s</text>
            """,
            MARGIN + left, MARGIN + top, panel.title, panel.unit));
    double longest = figures.values().stream().mapToDouble(Chart::number).max().orElseThrow();
    int y = 48;
    for (var bar : figures.entrySet()) {
      long length = Math.max(1, Math.round(LONGEST_BAR * number(bar.getValue()) / longest));
      svg.append(
          format(
              """
              <g class="%s" transform="translate(0 %d)"><text y="13">%s</text>\
              <rect x="%d" width="%d" height="17" rx="3"/><text x="%d" y="13">%s</text></g>
              """,
              bar.getKey().startsWith("Weir") ? "weir" : "peer",
              y,
              bar.getKey(),
              LABEL_WIDTH,
              length,
              LABEL_WIDTH + length + 7,
              bar.getValue()));
      y += LINE_HEIGHT;
    }
    return svg.append("</g>\n").toString();
  }

  private static double number(String figure) {
    return Double.parseDouble(figure.replace(",", ""));
  }

  @FormatMethod
  private static String format(String form, Object... values) {
    return String.format(Locale.ROOT, form, values);
  }
}
