package dev.weir.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One value of each axis: a row of the table. */
public record Cell(Map<String, String> values) {
  static List<Cell> combinations(List<Axis> axes) {
    List<Cell> cells = List.of(new Cell(Map.of()));
    for (Axis axis : axes) {
      cells =
          cells.stream()
              .flatMap(cell -> axis.values().stream().map(value -> cell.with(axis.name(), value)))
              .toList();
    }
    return cells;
  }

  public String get(String axis) {
    return requireNonNull(values.get(axis), axis);
  }

  public int number(String axis) {
    return Integer.parseInt(get(axis));
  }

  Cell with(String axis, String value) {
    Map<String, String> more = new LinkedHashMap<>(values);
    more.put(axis, value);
    return new Cell(more);
  }
}
