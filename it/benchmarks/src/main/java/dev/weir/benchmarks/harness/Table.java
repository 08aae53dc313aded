package dev.weir.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** How to show a suite's figures. Its name is that of its markers in docs/performance.md. */
public final class Table {
  private final String name;
  private final List<Column> columns;
  private Predicate<Row> shown = row -> true;
  private Function<Row, Object> line = Row::cell;

  /** A table with a line for each cell. */
  public Table(String name, Column... columns) {
    this.name = name;
    this.columns = List.of(columns);
  }

  public String name() {
    return name;
  }

  public Table where(Predicate<Row> shown) {
    this.shown = shown;
    return this;
  }

  /** Gives the table a line for each value of this, instead. */
  public Table lineFor(Function<Row, Object> line) {
    this.line = line;
    return this;
  }

  /** Gives the table a line for each contestant of each cell, instead. */
  public Table byContestant() {
    return lineFor(row -> List.of(row.cell(), row.contestant()));
  }

  /** Leaves out the columns that would be empty, and is empty itself if it would have no lines. */
  Optional<String> markdown(List<Row> results) {
    Map<Object, Row> lines = new LinkedHashMap<>();
    results.stream().filter(shown).forEach(row -> lines.putIfAbsent(line.apply(row), row));
    if (lines.isEmpty()) {
      return Optional.empty();
    }
    List<Column> filled =
        columns.stream()
            .filter(column -> !lines.values().stream().map(column.text()).allMatch(String::isEmpty))
            .toList();
    var text = new StringBuilder(line(filled.stream().map(Column::heading)));
    text.append(
        filled.stream().map(c -> c.isWords() ? "---" : "--:").collect(joining("|", "|", "|\n")));
    lines.values().forEach(row -> text.append(line(filled.stream().map(c -> c.text().apply(row)))));
    return Optional.of(text.toString());
  }

  private static String line(Stream<String> texts) {
    return texts.collect(joining(" | ", "| ", " |\n"));
  }
}
