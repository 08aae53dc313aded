package dev.weir.config;

import dev.weir.rule.BreakerSettings;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.InvalidValueException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one rule's keys against overload into the typed builder. */
final class OverloadText {
  static final List<String> KEYS =
      List.of(
          ("concurrency concurrency-per-client wait queue bandwidth shed-above breaker breaker.failure-rate"
                  + " breaker.minimum-calls breaker.window breaker.open-for breaker.probes breaker.slow-call")
              .split(" "));

  private static final int MOST = 1_000_000;
  private static final Duration LONGEST = Duration.ofDays(1);
  private static final Pattern BANDWIDTH =
      Pattern.compile(
          "(\\d{1,12}(?:\\.\\d{1,2})?) *([kKMG]i?)?(B|bit) *(?:/|per) *(?i:s|sec|second)");

  private BreakerSettings breaker = BreakerSettings.DEFAULTS;
  private boolean isBreakerOff;

  Rule.Builder apply(String key, String text, Rule.Builder rule) {
    return switch (key) {
      case "concurrency" ->
          text.matches("\\p{L}+") && Spelling.oneOf(text, List.of("auto")).equals("auto")
              ? rule.autoConcurrency()
              : rule.concurrency(count(text));
      case "concurrency-per-client" -> rule.concurrencyPerClient(count(text));
      case "wait" ->
          rule.waitUpTo(
              text.matches("0 *\\p{L}*") ? Duration.ZERO : AmountParser.duration(text, LONGEST));
      case "queue" -> rule.queue(count(text));
      case "bandwidth" -> rule.bandwidth(bytesPerSecond(text));
      case "shed-above" -> rule.shedAboveCpu(cpuPercent(text));
      default -> breaker(key, text, rule);
    };
  }

  /** {@code off} wins over the details, so that a parameter can switch off the file's breaker. */
  private Rule.Builder breaker(String key, String text, Rule.Builder rule) {
    switch (key) {
      case "breaker.failure-rate" -> breaker = breaker.withFailureRate(AmountParser.percent(text));
      case "breaker.minimum-calls" -> breaker = breaker.withMinimumCalls(count(text));
      case "breaker.window" -> breaker = breaker.withWindow(AmountParser.duration(text, LONGEST));
      case "breaker.open-for" ->
          breaker = breaker.withOpenFor(AmountParser.duration(text, LONGEST));
      case "breaker.probes" -> breaker = breaker.withProbes(count(text));
      case "breaker.slow-call" ->
          breaker =
              breaker.withSlowCall(
                  text.equalsIgnoreCase("off")
                      ? Duration.ZERO
                      : AmountParser.duration(text, LONGEST));
      default -> isBreakerOff = !isOn(text);
    }
    return rule.breaker(isBreakerOff ? null : breaker);
  }

  private static boolean isOn(String text) {
    if (!text.matches("(?i)on|true|yes|off|false|no")) {
      throw new IllegalArgumentException(
          "expected on or off, or keys such as failure-rate indented below it");
    }
    return text.matches("(?i)on|true|yes");
  }

  private static int count(String text) {
    return (int) AmountParser.number(text, 1, MOST);
  }

  private static int cpuPercent(String text) {
    if (!text.toLowerCase(Locale.ROOT).startsWith("cpu")) {
      throw InvalidValueException.meaning(
          "expected a load, as cpu 80%",
          text.matches("\\d+%?") ? "cpu " + text.replace("%", "") + "%" : null);
    }
    return AmountParser.percent(text.substring("cpu".length()).strip());
  }

  private static long bytesPerSecond(String text) {
    Matcher parts = BANDWIDTH.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "expected bytes a second, as 500kB/s, 2MiB/s or 10Mbit/s; a small b could be bits or bytes");
    }
    return (long)
        (AmountParser.scaled(parts.group(1), parts.group(2))
            / (parts.group(3).equals("B") ? 1 : 8));
  }
}
