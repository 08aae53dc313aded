package dev.weir.benchmarks.harness;

import java.util.List;

/** One table of results: a figure for each contestant in each cell. Lower figures are better. */
public interface Suite {
  /** The word that picks this suite on the command line. */
  String name();

  /** What the figures are, with their unit. */
  String caption();

  /** What varies from row to row. Each combination of the axes' values is a cell. */
  List<Axis> axes();

  List<String> contestants();

  default List<Ratio> ratios() {
    return List.of();
  }

  default int defaultRounds() {
    return 3;
  }

  /** Whether the contestant takes part in this cell. */
  default boolean enters(String contestant, Cell cell) {
    return true;
  }

  /** Takes one figure, or throws if the contestant did not do the work asked of it. */
  double measure(String contestant, Cell cell, Options options) throws Exception;

  /** What else each run measures. Each gets a table of its own, without ratios. */
  default List<String> sideCaptions() {
    return List.of();
  }

  /** The main figure, and then one for each of {@link #sideCaptions}. */
  default List<Double> measureAll(String contestant, Cell cell, Options options) throws Exception {
    return List.of(measure(contestant, cell, options));
  }
}
