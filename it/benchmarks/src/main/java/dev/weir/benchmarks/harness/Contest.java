package dev.weir.benchmarks.harness;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One suite's rounds. A machine's speed drifts, so the contestants of a cell run one right after
 * the other, in an order that changes with each round, and only medians are compared.
 */
public final class Contest {
  private final Suite suite;
  private final Options options;
  private final Map<Cell, Map<String, List<Double>>> samples = new LinkedHashMap<>();

  private Contest(Suite suite, Options options) {
    this.suite = suite;
    this.options = options;
    for (Cell cell : Cell.combinations(suite.axes().stream().map(options::narrow).toList())) {
      for (String contestant : options.contestants(suite)) {
        if (suite.enters(contestant, cell)) {
          samples
              .computeIfAbsent(cell, unused -> new LinkedHashMap<>())
              .put(contestant, new ArrayList<>());
        }
      }
    }
  }

  public static List<Contest> pickedBy(Options options) {
    List<Contest> contests =
        options.suites().stream()
            .map(suite -> new Contest(suite, options))
            .filter(contest -> !contest.samples.isEmpty())
            .toList();
    if (contests.isEmpty()) {
      throw new IllegalArgumentException("None of these contestants takes part in these cells.");
    }
    return contests;
  }

  /** Runs all rounds, and returns the results as Markdown. */
  public String run() throws Exception {
    int rounds = options.number("rounds", suite.defaultRounds());
    for (int round = 1; round <= rounds; round++) {
      for (var row : samples.entrySet()) {
        var entrants = new ArrayList<>(row.getValue().entrySet());
        Collections.rotate(entrants, 1 - round);
        for (var entrant : entrants) {
          Cell cell = row.getKey();
          System.err.printf(
              "%s %d/%d %s %s: ", suite.name(), round, rounds, cell.values(), entrant.getKey());
          double figure = suite.measure(entrant.getKey(), cell, options);
          System.err.printf("%.1f%n", figure);
          entrant.getValue().add(figure);
        }
      }
    }
    var table = new Table(suite, rounds);
    samples.forEach((cell, row) -> row.forEach((name, all) -> table.put(cell, name, median(all))));
    return table.markdown();
  }

  private static double median(List<Double> figures) {
    return Quantiles.median().compute(figures);
  }
}
