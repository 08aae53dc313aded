package dev.weir.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A suite's figures as Markdown. Columns that would be empty are left out. */
final class Table {
  private final Suite suite;
  private final List<Ratio> ratios;
  private final Map<Cell, Map<String, Double>> rows = new LinkedHashMap<>();

  Table(Suite suite, List<Ratio> ratios) {
    this.suite = suite;
    this.ratios = ratios;
  }

  void put(Cell cell, String contestant, double figure) {
    rows.computeIfAbsent(cell, unused -> new HashMap<>()).put(contestant, figure);
  }

  String markdown() {
    List<Column> columns = new ArrayList<>();
    for (Axis axis : suite.axes()) {
      columns.add(
          new Column(axis.name(), rows.keySet().stream().map(c -> c.get(axis.name())).toList()));
    }
    for (String name : suite.contestants()) {
      columns.add(figures(name, "%,.0f", row -> Optional.ofNullable(row.get(name))));
    }
    for (Ratio ratio : ratios) {
      columns.add(figures(ratio.heading(), "%.2fx", ratio::of));
    }
    columns.removeIf(column -> column.texts().stream().allMatch(String::isEmpty));

    var text = new StringBuilder();
    text.append(line(columns.stream().map(column -> column.pad(column.heading()))));
    text.append(line(columns.stream().map(column -> "-".repeat(column.width() - 1) + ":")));
    for (int i = 0; i < rows.size(); i++) {
      int row = i;
      text.append(line(columns.stream().map(column -> column.pad(column.texts().get(row)))));
    }
    return text.toString();
  }

  private Column figures(
      String heading, String format, Function<Map<String, Double>, Optional<Double>> pick) {
    return new Column(
        heading,
        rows.values().stream()
            .map(pick)
            .map(figure -> figure.map(f -> String.format(Locale.ROOT, format, f)).orElse(""))
            .toList());
  }

  private static String line(Stream<String> texts) {
    return texts.collect(joining(" | ", "| ", " |\n"));
  }

  private record Column(String heading, List<String> texts) {
    int width() {
      return texts.stream().mapToInt(String::length).reduce(heading.length(), Math::max);
    }

    String pad(String text) {
      return " ".repeat(width() - text.length()) + text;
    }
  }
}
