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
  private final Map<Cell, Map<String, List<List<Double>>>> samples = new LinkedHashMap<>();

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
          List<Double> figures = suite.measureAll(entrant.getKey(), cell, options);
          System.err.printf("%.1f%n", figures.get(0));
          entrant.getValue().add(figures);
        }
      }
    }
    var text = new StringBuilder("## %s\n\n%s".formatted(suite.name(), suite.caption()));
    text.append(rounds == 1 ? "" : " Medians of " + rounds + " rounds.").append("\n\n");
    text.append(table(0, suite.ratios()));
    for (int side = 0; side < suite.sideCaptions().size(); side++) {
      text.append("\n" + suite.sideCaptions().get(side) + "\n\n" + table(side + 1, List.of()));
    }
    return text.toString();
  }

  private String table(int figure, List<Ratio> ratios) {
    var table = new Table(suite, ratios);
    samples.forEach(
        (cell, row) -> row.forEach((name, runs) -> table.put(cell, name, median(runs, figure))));
    return table.markdown();
  }

  private static double median(List<List<Double>> runs, int figure) {
    return Quantiles.median().compute(runs.stream().map(run -> run.get(figure)).toList());
  }
}
