package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.rule.internal.InvalidValueException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numbers, percentages, sizes and lengths of time. */
final class AmountParser {
  private static final Pattern NUMBER = Pattern.compile("\\d[\\d_]{0,40}");
  private static final Pattern PERIOD = Pattern.compile("([\\d_.]*+) *+(\\p{L}++)");
  private static final Pattern BYTES = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,2})?) *([kKMG]i?)?B");
  private static final Pattern BANDWIDTH =
      Pattern.compile(
          "(\\d{1,12}(?:\\.\\d{1,2})?) *([kKMG]i?)?(B|bit) *(?:/|per) *(?i:s|sec|second)");
  private static final Map<String, ChronoUnit> UNITS = new LinkedHashMap<>();

  static {
    addUnit(ChronoUnit.MILLIS, "ms", "msec", "milli", "millisecond");
    addUnit(ChronoUnit.SECONDS, "s", "sec", "second");
    addUnit(ChronoUnit.MINUTES, "m", "min", "minute");
    addUnit(ChronoUnit.HOURS, "h", "hr", "hour");
    addUnit(ChronoUnit.DAYS, "d", "day");
    addUnit(ChronoUnit.WEEKS, "w", "wk", "week");
    addUnit(ChronoUnit.MONTHS, "mo", "month");
  }

  /** So many of one unit. */
  record Period(long length, ChronoUnit unit) {
    Duration duration() {
      return unit.getDuration().multipliedBy(length);
    }
  }

  private AmountParser() {}

  private static void addUnit(ChronoUnit unit, String symbol, String... words) {
    UNITS.put(symbol, unit);
    for (String word : words) {
      UNITS.put(word, unit);
      UNITS.put(word + "s", unit);
    }
  }

  static long number(String text, long least, long most) {
    if (!NUMBER.matcher(text).matches()) {
      boolean isGrouped = text.matches("\\d{1,3}([,.' ]\\d{3}){1,6}");
      throw InvalidValueException.suggesting(
          "expected a whole number", isGrouped ? text.replaceAll("\\D", "") : null);
    }
    var number = new BigInteger(text.replace("_", ""));
    require(
        number.bitLength() < Long.SIZE && number.longValue() >= least && number.longValue() <= most,
        "expected a number from " + least + " to " + most);
    return number.longValue();
  }

  /** Parses a length of time such as {@code 200ms}. */
  static Duration duration(String text, Duration longest) {
    if (!text.matches("\\d.*\\p{L}")) {
      throw InvalidValueException.suggesting(
          "expected a number and a unit, as 200ms or 10s",
          text.matches("\\d+") ? text + (text.length() > 2 ? "ms" : "s") : null);
    }
    Duration duration = period(text).duration();
    if (duration.compareTo(longest) > 0) {
      throw new IllegalArgumentException(
          "the longest is "
              + (longest.toDays() > 1
                  ? longest.toDays() + "d"
                  : longest.toString().substring(2).toLowerCase(Locale.ROOT)));
    }
    return duration;
  }

  /** Parses a number of bytes, such as {@code 500kB} or {@code 2MiB}. */
  static long bytes(String text, long least, long most) {
    Matcher parts = BYTES.matcher(text);
    if (!parts.matches()) {
      throw InvalidValueException.suggesting(
          "expected a size, as 500kB or 2MiB", text.matches("\\d+ *[kKMG]") ? text + "B" : null);
    }
    double bytes = scaled(parts.group(1), parts.group(2));
    forbid(
        bytes < (double) least || bytes > (double) most,
        "expected a size from " + least / 1000 + "kB to " + most / 1_000_000 + "MB");
    return (long) bytes;
  }

  /** Parses {@code 500kB/s} or {@code 10Mbit/s}. */
  static long bytesPerSecond(String text) {
    Matcher parts = BANDWIDTH.matcher(text);
    require(
        parts.matches(),
        "expected bytes a second, as 500kB/s, 2MiB/s or 10Mbit/s; a small b could be bits or bytes");
    return (long) (scaled(parts.group(1), parts.group(2)) / (parts.group(3).equals("B") ? 1 : 8));
  }

  /** A number times its prefix, as {@code k} or {@code Mi}. */
  private static double scaled(String number, @Nullable String written) {
    String prefix = written == null ? " " : written.toUpperCase(Locale.ROOT);
    BigDecimal unit =
        BigDecimal.valueOf(prefix.endsWith("I") ? 1024 : 1000)
            .pow(" KMG".indexOf(prefix.charAt(0)));
    return new BigDecimal(number).multiply(unit).doubleValue();
  }

  /** Parses {@code 33%}. */
  static int percent(String text) {
    require(text.endsWith("%"), "expected a percentage, as 50%");
    return (int) number(text.substring(0, text.length() - 1).strip(), 1, 100);
  }

  /** Parses {@code min}, {@code 15min} or {@code 2 Hours}. */
  static Period period(String text) {
    Matcher parts = PERIOD.matcher(text);
    require(parts.matches(), "expected a period, such as s, 15min or 1d");
    String length = parts.group(1);
    String word = parts.group(2);
    forbid(word.equals("M"), "M could be a minute or a month; write min or month");
    ChronoUnit unit = UNITS.get(word.toLowerCase(Locale.ROOT));
    if (unit == null) {
      String closest =
          word.matches("(?i)y|yrs?|years?") ? "12month" : Spelling.closest(word, UNITS.keySet());
      throw InvalidValueException.suggesting(
          "a period is in ms, s, min, h, d, week or month",
          closest == null ? null : length + closest);
    }
    forbid(length.contains("."), "a period is a whole number of its unit, as 90min");
    return new Period(length.isEmpty() ? 1 : number(length, 1, Integer.MAX_VALUE), unit);
  }
}
