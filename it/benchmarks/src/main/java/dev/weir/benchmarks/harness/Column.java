package dev.weir.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A column of a table. Words stand to the left, and figures to the right. */
public record Column(String heading, boolean isWords, Function<Row, String> text) {
  public static Column words(String heading, Function<Row, String> text) {
    return new Column(heading, true, text);
  }

  /** The values of an axis of numbers. */
  public static Column count(String heading, String axis) {
    return figure(heading, "%,.0f", row -> row.cell().number(axis));
  }

  public static Column figure(String heading, String format, ToDoubleFunction<Row> figure) {
    return new Column(
        heading,
        false,
        row -> {
          double value = figure.applyAsDouble(row);
          return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
        });
  }

  /** A contestant's main figure. */
  public static Column whole(String heading, String contestant) {
    return figure(heading, "%,.0f", row -> row.of(contestant));
  }

  /** A contestant's nanoseconds, in microseconds. */
  public static Column micros(String heading, String contestant) {
    return figure(heading, "%,.1f", row -> row.of(contestant) / 1000);
  }

  /** How many times better a contestant is than the best of some peers. */
  public static Column times(String heading, String contestant, List<String> peers) {
    return figure(heading, "%.2fx", row -> row.of(row.best(peers)) / row.of(contestant));
  }

  /** The share of another's throughput that a contestant keeps. */
  public static Column keeps(String heading, String contestant, String other) {
    return figure(heading, "%.1f%%", row -> 100 * row.ratio(other, contestant));
  }

  /** The share that a contestant adds to another's time. */
  public static Column adds(String heading, String contestant, String other) {
    return figure(heading, "%+.1f%%", row -> 100 * (row.of(contestant) / row.of(other) - 1));
  }

  /** This column with a second figure after each of its own. */
  public Column and(Column second) {
    return new Column(
        heading,
        isWords,
        row ->
            Stream.of(text.apply(row), second.text.apply(row))
                .filter(part -> !part.isEmpty())
                .collect(joining(", ")));
  }
}
