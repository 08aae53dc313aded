package dev.weir.benchmarks.harness;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The command line. */
public final class Options {
  private static final String ONLY = "only";
  private static final List<String> NUMBERS = List.of("rounds", "warmup", "time");
  private static final List<String> TEXTS = List.of("profiler", "jvm");

  private final List<Suite> suites = new ArrayList<>();
  private final Map<String, String> given = new LinkedHashMap<>();
  private boolean writes;

  private Options() {}

  public static String usage(List<Suite> suites) {
    var text =
        new StringBuilder(
            """
            Usage: it/benchmarks/run [--no-build] all|SUITE... [OPTION...]

              --no-build       use the classes of the last run
              --write          put the tables into docs/performance.md, as "all" does
              --rounds N       how often each figure is taken; the median is reported
              --warmup MS      the warm-up of each contestant
              --time MS        the length of each turn
              --profiler NAME  a JMH profiler, such as gc or stack; shows JMH's own output
              --jvm 'FLAGS'    more flags for each JVM

            Suites, and the options that pick a part of them:
            """);
    for (Suite suite : suites) {
      text.append("\n  ").append(suite.name()).append('\n');
      for (Axis axis : choices(suite).toList()) {
        text.append("    --%s %s\n".formatted(axis.name(), String.join(",", axis.values())));
      }
    }
    return text.toString();
  }

  public static Options parse(List<String> args, List<Suite> known) {
    var options = new Options();
    for (Iterator<String> words = args.iterator(); words.hasNext(); ) {
      String word = words.next();
      if (word.equals("all")) {
        options.suites.addAll(known);
        options.writes = true;
      } else if (word.equals("--write")) {
        options.writes = true;
      } else if (word.startsWith("--")) {
        require(words.hasNext(), word + " needs a value.");
        options.given.put(word.substring(2), words.next());
      } else {
        List<Suite> named = known.stream().filter(suite -> suite.name().equals(word)).toList();
        require(!named.isEmpty(), "There is no suite " + word + ".");
        options.suites.addAll(named);
      }
    }
    require(!options.suites.isEmpty(), "Name a suite, or all.");
    options.given.forEach(options::check);
    return options;
  }

  List<Suite> suites() {
    return suites.stream().distinct().toList();
  }

  public boolean writes() {
    return writes;
  }

  /** More flags for each JVM. */
  List<String> flags() {
    return Splitter.on(' ').omitEmptyStrings().splitToList(text("jvm").orElse(""));
  }

  /** The arguments that run one suite as these do. */
  String command(Suite suite) {
    var command = new StringBuilder(suite.name());
    given.forEach(
        (name, value) -> {
          if (NUMBERS.contains(name)
              || TEXTS.contains(name)
              || choices(suite).anyMatch(axis -> axis.name().equals(name))) {
            command.append(" --" + name + " " + (value.contains(" ") ? "'" + value + "'" : value));
          }
        });
    return command.toString();
  }

  List<String> contestants(Suite suite) {
    return narrow(new Axis(ONLY, suite.contestants())).values();
  }

  /** The axis with only the values that were asked for. */
  Axis narrow(Axis axis) {
    List<String> picked = text(axis.name()).map(Options::list).orElse(axis.values());
    return new Axis(axis.name(), axis.values().stream().filter(picked::contains).toList());
  }

  public int number(String name, int otherwise) {
    return text(name).map(Integer::valueOf).orElse(otherwise);
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(given.get(name));
  }

  private void check(String name, String value) {
    if (NUMBERS.contains(name)) {
      require(value.matches("[1-9]\\d{0,8}"), "--" + name + " needs a positive whole number.");
    } else if (!TEXTS.contains(name)) {
      List<String> offered =
          suites.stream()
              .flatMap(Options::choices)
              .filter(axis -> axis.name().equals(name))
              .flatMap(axis -> axis.values().stream())
              .toList();
      require(offered.containsAll(list(value)), "--" + name + " " + value + " is not a choice.");
    }
  }

  private static Stream<Axis> choices(Suite suite) {
    return Stream.concat(Stream.of(new Axis(ONLY, suite.contestants())), suite.axes().stream());
  }

  private static List<String> list(String value) {
    return List.of(value.split(",", -1));
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
