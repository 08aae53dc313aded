package dev.weir.config;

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

/** Reads whole numbers and lengths of time. */
final class AmountParser {
  private static final Pattern NUMBER = Pattern.compile("\\d[\\d_]{0,40}");
  private static final Pattern PERIOD = Pattern.compile("([\\d_.]*+) *+(\\p{L}++)");
  private static final Pattern BYTES = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,2})?) *([kKMG]i?)?B");
  private static final Map<String, ChronoUnit> UNITS = new LinkedHashMap<>();

  static {
    name(ChronoUnit.MILLIS, "ms", "msec", "milli", "millisecond");
    name(ChronoUnit.SECONDS, "s", "sec", "second");
    name(ChronoUnit.MINUTES, "m", "min", "minute");
    name(ChronoUnit.HOURS, "h", "hr", "hour");
    name(ChronoUnit.DAYS, "d", "day");
    name(ChronoUnit.WEEKS, "w", "wk", "week");
    name(ChronoUnit.MONTHS, "mo", "month");
  }

  /** So many of one unit. */
  record Period(long length, ChronoUnit unit) {
    Duration duration() {
      return unit.getDuration().multipliedBy(length);
    }
  }

  private AmountParser() {}

  private static void name(ChronoUnit unit, String letter, String... words) {
    UNITS.put(letter, unit);
    for (String word : words) {
      UNITS.put(word, unit);
      UNITS.put(word + "s", unit);
    }
  }

  static long number(String text, long least, long most) {
    if (!NUMBER.matcher(text).matches()) {
      boolean isGrouped = text.matches("\\d{1,3}([,.' ]\\d{3}){1,6}");
      throw InvalidValueException.meaning(
          "expected a whole number", isGrouped ? text.replaceAll("\\D", "") : null);
    }
    var number = new BigInteger(text.replace("_", ""));
    if (number.bitLength() >= Long.SIZE
        || number.longValue() < least
        || number.longValue() > most) {
      throw new IllegalArgumentException("expected a number from " + least + " to " + most);
    }
    return number.longValue();
  }

  /** Reads a length of time such as {@code 200ms}. */
  static Duration duration(String text, Duration longest) {
    if (!text.matches("\\d.*\\p{L}")) {
      throw InvalidValueException.meaning(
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

  /** Reads a number of bytes, such as {@code 500kB} or {@code 2MiB}. */
  static long bytes(String text, long least, long most) {
    Matcher parts = BYTES.matcher(text);
    if (!parts.matches()) {
      throw InvalidValueException.meaning(
          "expected a size, as 500kB or 2MiB", text.matches("\\d+ *[kKMG]") ? text + "B" : null);
    }
    double bytes = scaled(parts.group(1), parts.group(2));
    if (bytes < (double) least || bytes > (double) most) {
      throw new IllegalArgumentException(
          "expected a size from " + least / 1000 + "kB to " + most / 1_000_000 + "MB");
    }
    return (long) bytes;
  }

  /** A number times its prefix, as {@code k} or {@code Mi}. */
  static double scaled(String number, @Nullable String written) {
    String prefix = written == null ? " " : written.toUpperCase(Locale.ROOT);
    BigDecimal unit =
        BigDecimal.valueOf(prefix.endsWith("I") ? 1024 : 1000)
            .pow(" KMG".indexOf(prefix.charAt(0)));
    return new BigDecimal(number).multiply(unit).doubleValue();
  }

  /** Reads {@code 33%}. */
  static int percent(String text) {
    if (!text.endsWith("%")) {
      throw new IllegalArgumentException("expected a percentage, as 50%");
    }
    return (int) number(text.substring(0, text.length() - 1).strip(), 1, 100);
  }

  /** Reads {@code min}, {@code 15min} or {@code 2 Hours}. */
  static Period period(String text) {
    Matcher parts = PERIOD.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("expected a period, such as s, 15min or 1d");
    }
    String length = parts.group(1);
    String word = parts.group(2);
    if (word.equals("M")) {
      throw InvalidValueException.meaning(
          "M could be a minute or a month; write min or month", null);
    }
    ChronoUnit unit = UNITS.get(word.toLowerCase(Locale.ROOT));
    if (unit == null) {
      String closest =
          word.matches("(?i)y|yrs?|years?") ? "12month" : Spelling.closest(word, UNITS.keySet());
      throw InvalidValueException.meaning(
          "a period is in ms, s, min, h, d, week or month",
          closest == null ? null : length + closest);
    }
    if (length.contains(".")) {
      throw new IllegalArgumentException("a period is a whole number of its unit, as 90min");
    }
    return new Period(length.isEmpty() ? 1 : number(length, 1, Integer.MAX_VALUE), unit);
  }
}
