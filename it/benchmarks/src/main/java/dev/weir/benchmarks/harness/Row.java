package dev.weir.benchmarks.harness;

import com.google.common.collect.Streams;
import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The results of one cell, as a line of a table sees them. A figure that was not taken is NaN, and
 * so is whatever is worked out from it.
 */
public final class Row {
  private final Map<Cell, Map<String, List<List<Double>>>> samples;
  private final Cell cell;
  private final String contestant;

  private Row(Map<Cell, Map<String, List<List<Double>>>> samples, Cell cell, String contestant) {
    this.samples = samples;
    this.cell = cell;
    this.contestant = contestant;
  }

  /** A row for each contestant of each cell. */
  static List<Row> all(Map<Cell, Map<String, List<List<Double>>>> samples) {
    List<Row> rows = new ArrayList<>();
    samples.forEach(
        (cell, runs) -> runs.keySet().forEach(c -> rows.add(new Row(samples, cell, c))));
    return rows;
  }

  public Cell cell() {
    return cell;
  }

  /** Whom the row is about, in a table that has one for each contestant. */
  public String contestant() {
    return contestant;
  }

  /** The row whose cell differs from this one's in one value. */
  public Row at(String axis, String value) {
    return new Row(samples, cell.with(axis, value), contestant);
  }

  /** This contestant's rows in all cells. */
  public Stream<Row> everywhere() {
    return all(samples).stream().filter(row -> row.contestant.equals(contestant));
  }

  /** The median of a contestant's main figure. */
  public double of(String name) {
    return of(name, 0);
  }

  public double of(String name, int figure) {
    double[] runs = runs(name, figure).toArray();
    return runs.length == 0 ? Double.NaN : Quantiles.median().compute(runs);
  }

  /** The median of each round's ratio, which a machine that changes speed does not upset. */
  public double ratio(String name, String other) {
    double[] ratios =
        Streams.zip(runs(name, 0).boxed(), runs(other, 0).boxed(), (a, b) -> a / b)
            .mapToDouble(ratio -> ratio)
            .toArray();
    return ratios.length == 0 ? Double.NaN : Quantiles.median().compute(ratios);
  }

  /** The median of one of the figures of {@link #contestant()}. */
  public double own(int figure) {
    return of(contestant, figure);
  }

  /** The highest that one of the figures of {@link #contestant()} was in any round. */
  public double worst(int figure) {
    return runs(contestant, figure).max().orElse(Double.NaN);
  }

  /** The one with the lowest main figure. One that was not measured wins only if none was. */
  public String best(List<String> names) {
    return Collections.min(names, Comparator.comparingDouble(this::of));
  }

  private DoubleStream runs(String name, int figure) {
    return samples.getOrDefault(cell, Map.of()).getOrDefault(name, List.of()).stream()
        .mapToDouble(run -> run.get(figure));
  }
}
