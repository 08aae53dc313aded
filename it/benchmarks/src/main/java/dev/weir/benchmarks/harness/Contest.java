package dev.weir.benchmarks.harness;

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
  private final int rounds;
  private final Map<Cell, Map<String, List<List<Double>>>> samples = new LinkedHashMap<>();

  private Contest(Suite suite, Options options) {
    this.suite = suite;
    this.options = options;
    rounds = options.number("rounds", suite.defaultRounds());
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

  public Suite suite() {
    return suite;
  }

  /** Runs all rounds, and returns the Markdown of each table that has rows, by its name. */
  public Map<String, String> run() throws Exception {
    for (int round = 1; round <= rounds; round++) {
      for (var row : samples.entrySet()) {
        var entrants = new ArrayList<>(row.getValue().entrySet());
        Collections.rotate(entrants, 1 - round);
        for (var entrant : entrants) {
          Cell cell = row.getKey();
          System.err.printf(
              "%s %d/%d %s %s:", suite.name(), round, rounds, cell.values(), entrant.getKey());
          List<Double> figures = suite.measure(entrant.getKey(), cell, options);
          figures.forEach(figure -> System.err.printf(" %.2f", figure));
          System.err.println();
          entrant.getValue().add(figures);
        }
      }
    }
    Map<String, String> tables = new LinkedHashMap<>();
    for (Table table : suite.tables()) {
      table.markdown(Row.all(samples)).ifPresent(text -> tables.put(table.name(), text));
    }
    return tables;
  }

  /** How to take the same figures again. */
  public String method() {
    return "`it/benchmarks/run %s`, %s."
        .formatted(
            options.command(suite), rounds == 1 ? "one round" : "medians of " + rounds + " rounds");
  }
}
