package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.rule.Limit;
import dev.weir.rule.internal.InvalidValueException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses limits such as {@code 100/min}, {@code 2 per minute} and {@code 10/s burst 50}. */
final class LimitParser {
  private static final Pattern LIMIT =
      Pattern.compile(
          "(?i)(?<count>[^/\\p{L}]++)(?:requests?|reqs?|r)? *+(?:/|per |an? |every |in ) *+"
              + "(?<period>[\\d_.]*+ *+\\p{L}++)(?: ++(?<algorithm>\\p{L}++)[ =:]*+(?<size>.*+))?");
  private static final List<String> ALGORITHMS = List.of("sliding", "fixed", "burst", "paced");

  private LimitParser() {}

  static Limit[] parse(List<String> items) {
    String joined = String.join(",", items);
    if (items.size() > 1 && joined.matches("(.*,)?\\d{1,3},\\d+\\b.*")) {
      throw InvalidValueException.suggesting(
          "a comma separates limits, so it cannot be in a number",
          joined.replaceAll("(?<=\\d),(?=\\d{3}\\b)", "").replace(",", ", "));
    }
    if (joined.matches("(?i).*,(burst|fixed|paced)\\b.*")) {
      throw InvalidValueException.suggesting(
          "a comma separates limits",
          joined.replaceAll("(?i),(?=burst|fixed|paced)", " ").replace(",", ", "));
    }
    return items.stream().map(LimitParser::parse).toArray(Limit[]::new);
  }

  static Limit parse(String text) {
    if (text.equals("0")) {
      return Limit.of(0, Duration.ofSeconds(1));
    }
    Matcher parts = LIMIT.matcher(text);
    if (!parts.matches()) {
      throw InvalidValueException.suggesting(
          "a limit is a count and a period, as 100/min or 10/s burst 50",
          text.matches("\\d+") ? text + "/min" : null);
    }
    forbid(
        parts.group("count").matches("\\d*\\.\\d{1,2} *"),
        "a count is whole; for less, lengthen the period, as 1/2s");
    long count = part(parts, "count", written -> AmountParser.number(written, 0, Limit.MAX_COUNT));
    AmountParser.Period period = part(parts, "period", AmountParser::period);
    Limit limit =
        period.unit() == ChronoUnit.MONTHS
            ? Limit.perMonths(count, (int) period.length())
            : Limit.of(count, period.duration());
    return parts.group("algorithm") == null ? limit : withAlgorithm(limit, parts);
  }

  private static Limit withAlgorithm(Limit limit, Matcher parts) {
    String algorithm = part(parts, "algorithm", word -> Spelling.oneOf(word, ALGORITHMS));
    String size = parts.group("size");
    if (algorithm.equals("burst")) {
      require(size.matches("[\\d_]+"), "burst is followed by its size, as 10/s burst 50");
      return limit.burst(AmountParser.number(size, 1, Limit.MAX_COUNT));
    }
    forbid(
        !size.isEmpty() && !size.equalsIgnoreCase("window"),
        "a limit has one algorithm; a comma separates limits");
    forbid(
        algorithm.equals("sliding") && limit.months() > 0,
        "months differ in length, so a sliding window needs days, as 30d");
    return switch (algorithm) {
      case "fixed" -> limit.fixed();
      case "paced" -> limit.paced();
      default -> limit;
    };
  }

  /** Parses one part of a limit. A suggestion for that part is shown within the whole limit. */
  private static <T> T part(Matcher parts, String group, Function<String, T> parser) {
    try {
      return parser.apply(parts.group(group).strip());
    } catch (InvalidValueException e) {
      String before = parts.group().substring(0, parts.start(group));
      String after = parts.group().substring(parts.end(group));
      throw InvalidValueException.suggesting(
          String.valueOf(e.getMessage()), e.meant() == null ? null : before + e.meant() + after);
    }
  }
}
