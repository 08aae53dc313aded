package dev.weir.model;

import dev.weir.rule.Limit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A generated rule. Its {@link Keys} are the same on all nodes for a whole run, and its numbers and
 * its mode differ between nodes and change. To have the model try a new key, add it here.
 *
 * @param pro the limits of the plan {@code pro}, of the same shapes; none without plans
 */
record RuleSpec(
    Keys keys, List<Limit> limits, List<Limit> pro, int concurrency, int perClient, String mode) {
  static final Duration WAIT = Duration.ofSeconds(2);
  private static final int[] COUNTS = {1, 2, 3, 3, 5, 8, 20, 70};

  record Keys(
      String name,
      String path,
      String by,
      List<Limit> shapes,
      boolean hasPlans,
      boolean hasCost,
      boolean counts,
      boolean bans,
      boolean waits,
      boolean hasSlots,
      boolean hasPerClient) {

    static Keys generate(String name, Random random) {
      List<Limit> shapes = new ArrayList<>();
      for (Duration period : List.of(Duration.ofSeconds(2), Duration.ofMinutes(1))) {
        Limit one = Limit.of(1, period);
        shapes.addAll(List.of(one, one.fixed(), one.burst(1)));
      }
      shapes.add(Limit.of(1, Duration.ofSeconds(1)).paced());
      shapes.add(Limit.of(1, Duration.ofSeconds(1)).burst(1));
      Collections.shuffle(shapes, random);
      shapes = List.copyOf(shapes.subList(0, 1 + random.nextInt(3) / 2));
      String by = pick(random, "header:Client", "header:Client", "json:/client", "global");
      boolean hasSlots = random.nextInt(3) == 0;
      return new Keys(
          name,
          pick(random, "/*", "/*", "/a", "/b"),
          by,
          shapes,
          random.nextInt(2) == 0,
          random.nextInt(3) == 0,
          random.nextInt(3) == 0,
          !by.equals("global") && random.nextInt(4) == 0,
          (hasSlots || shapes.stream().anyMatch(Limit::isBucket)) && random.nextInt(3) == 0,
          hasSlots,
          random.nextInt(5) == 0);
    }

    boolean matches(String requested) {
      return path.equals("/*") || path.equals(requested);
    }

    boolean readsBody() {
      return by.startsWith("json:");
    }

    String client(String caller) {
      return by.equals("global") ? "everyone" : caller;
    }

    RuleSpec draw(Random random) {
      return new RuleSpec(
          this,
          drawLimits(random),
          hasPlans ? drawLimits(random) : List.of(),
          hasSlots ? 1 + random.nextInt(3) : 0,
          hasPerClient ? 1 + random.nextInt(3) : 0,
          drawMode(random));
    }

    List<Limit> drawLimits(Random random) {
      return shapes.stream().map(shape -> draw(shape, random)).toList();
    }

    private static Limit draw(Limit shape, Random random) {
      Duration period = Duration.ofMillis(shape.periodMicros() / 1000);
      Limit limit = Limit.of(COUNTS[random.nextInt(COUNTS.length)], period);
      return switch (shape.algorithm()) {
        case SLIDING -> limit;
        case FIXED -> limit.fixed();
        case BURST -> limit.burst(COUNTS[random.nextInt(COUNTS.length)]);
        case PACED -> limit.paced();
      };
    }
  }

  static String drawMode(Random random) {
    return random.nextInt(8) > 0 ? "enforce" : pick(random, "shadow", "shadow", "off");
  }

  static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static String text(List<Limit> limits) {
    return limits.stream().map(Limit::toString).collect(Collectors.joining(", "));
  }

  String name() {
    return keys.name;
  }

  boolean isEnforced() {
    return mode.equals("enforce");
  }

  boolean isOff() {
    return mode.equals("off");
  }

  List<Limit> limitsOf(String plan) {
    return plan.equals("pro") && keys.hasPlans ? pro : limits;
  }

  /** A permit's wait and the refill of the slowest plan, in microseconds of whole milliseconds. */
  long longestInBucket(Limit shape) {
    long refill =
        Stream.concat(limits.stream(), pro.stream())
            .filter(limit -> limit.shape().equals(shape.shape()))
            .mapToLong(limit -> limit.capacity() * limit.periodMicros() / limit.count())
            .reduce(shape.periodMicros(), Math::max);
    return (refill / 1000 + (keys.waits ? WAIT.toMillis() : 0)) * 1000;
  }

  String yaml() {
    List<String> lines = new ArrayList<>();
    lines.add("match: " + keys.path);
    lines.add("by: " + keys.by);
    lines.add("limit: " + text(limits));
    lines.add("mode: " + mode);
    addIf(keys.hasPlans, lines, "plan: header:Plan", "plans.pro: " + text(pro));
    addIf(keys.hasCost, lines, "cost: attribute:cost");
    addIf(keys.counts, lines, "count: 401");
    addIf(keys.bans, lines, "ban: 3s, 10s");
    addIf(keys.waits, lines, "wait: " + WAIT.toSeconds() + "s");
    addIf(keys.hasSlots, lines, "concurrency: " + concurrency);
    addIf(keys.hasPerClient, lines, "concurrency-per-client: " + perClient);
    return "  " + name() + ":\n    " + String.join("\n    ", lines) + "\n";
  }

  private static void addIf(boolean isUsed, List<String> lines, String... more) {
    if (isUsed) {
      lines.addAll(List.of(more));
    }
  }
}
