package dev.weir.it.soak;

import static java.util.Comparator.comparingLong;

import dev.weir.rule.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Checks from the callers' side that no more passed than a limit allows. A request was decided at
 * some time between its sending and its answer, so any run of passes must fit the limit in the time
 * from the first sending to the last answer. Times are the wall clock's milliseconds.
 */
final class Audit {
  /** The longest run that is checked. Longer ones take too long, and add little. */
  private static final int LONGEST_RUN = 1000;

  private record Span(long from, long to) {}

  private record Passes(List<Limit> limits, List<Span> spans) {}

  private final int nodes;
  private final Map<String, Passes> passes = new TreeMap<>();
  private final List<Span> outages = new ArrayList<>();

  Audit(int nodes) {
    this.nodes = nodes;
  }

  synchronized void passed(String ruleAndClient, List<Limit> limits, long sent, long answered) {
    passes
        .computeIfAbsent(ruleAndClient, key -> new Passes(limits, new ArrayList<>()))
        .spans
        .add(new Span(sent, answered));
  }

  /** Each node may have allowed the limit by itself, and Redis may have lost its counts once. */
  synchronized void outage(long from, long to) {
    outages.add(new Span(from, to));
  }

  /** The part of all passes that no outage touched, and that were held to the bare limit. */
  synchronized double strictShare() {
    return passes.values().stream()
        .flatMap(each -> each.spans.stream())
        .mapToInt(span -> outagesIn(span.from, span.to) == 0 ? 1 : 0)
        .average()
        .orElse(0);
  }

  /** The first excess of each client under each limit. */
  synchronized List<String> excesses() {
    List<String> found = new ArrayList<>();
    passes.forEach(
        (key, each) -> {
          each.spans.sort(comparingLong(Span::from));
          for (Limit limit : each.limits) {
            String excess = firstExcess(limit, each.spans);
            if (excess != null) {
              found.add(key + " under " + limit + ": " + excess);
            }
          }
        });
    return found;
  }

  private String firstExcess(Limit limit, List<Span> spans) {
    for (int first = 0; first < spans.size(); first++) {
      long from = spans.get(first).from;
      long to = from;
      for (int count = 1; count <= Math.min(LONGEST_RUN, spans.size() - first); count++) {
        to = Math.max(to, spans.get(first + count - 1).to);
        long most = allowance(limit, from, to) * (1 + outagesIn(from, to) * (nodes + 1));
        if (count > most) {
          return "%d passed and %d may, from %tT.%<tL to %tT.%<tL".formatted(count, most, from, to);
        }
      }
    }
    return null;
  }

  private long outagesIn(long from, long to) {
    return outages.stream().filter(outage -> outage.from <= to && outage.to >= from).count();
  }

  private static long allowance(Limit limit, long from, long to) {
    long period = limit.periodMicros() / 1000;
    long length = to + 1 - from;
    if (limit.isBucket()) {
      return limit.capacity() + length * limit.count() / period;
    }
    boolean isFixed = limit.algorithm() == Limit.Algorithm.FIXED;
    return limit.count() * (1 + (isFixed ? to / period - from / period : length / period));
  }
}
