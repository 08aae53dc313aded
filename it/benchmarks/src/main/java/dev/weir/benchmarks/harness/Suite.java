package dev.weir.benchmarks.harness;

import java.util.List;

/** A figure for each contestant in each cell, and the tables that show them. */
public interface Suite extends AutoCloseable {
  /** The word that picks this suite on the command line. */
  String name();

  /** What the figures are, with their unit. */
  String caption();

  /** What varies from row to row. Each combination of the axes' values is a cell. */
  List<Axis> axes();

  List<String> contestants();

  List<Table> tables();

  default int defaultRounds() {
    return 3;
  }

  /** For the JVM that {@link #measure} is called in. */
  default List<String> flags() {
    return List.of();
  }

  /** Whether the contestant takes part in this cell. */
  default boolean enters(String contestant, Cell cell) {
    return true;
  }

  /**
   * Takes the main figure, and then any others. Throws if the contestant did not do the work asked
   * of it.
   */
  List<Double> measure(String contestant, Cell cell, Options options) throws Exception;

  /** Stops the processes that the rounds have shared. */
  @Override
  default void close() {}
}
