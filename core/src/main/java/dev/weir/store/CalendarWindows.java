package dev.weir.store;

import dev.weir.rule.Limit;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/** Where fixed windows end. */
final class CalendarWindows {
  static final long HOUR = 3_600_000_000L;
  private static final long WEEK = 7 * 24 * HOUR;
  private static final long FIRST_MONDAY = 4 * 24 * HOUR;

  private CalendarWindows() {}

  /** The end of the window that holds {@code now}, both in microseconds since the epoch. */
  static long windowEnd(Limit limit, ZoneId zone, long now) {
    ZonedDateTime local = Instant.EPOCH.plus(now, ChronoUnit.MICROS).atZone(zone);
    if (limit.months() > 0) {
      long month = local.getYear() * 12L + local.getMonthValue() - 1;
      LocalDate end = LocalDate.of(0, 1, 1).plusMonths(nextMultiple(month, limit.months()));
      return Time.micros(end.atStartOfDay(zone).toInstant());
    }
    long period = limit.periodMicros();
    long origin = period % WEEK == 0 ? FIRST_MONDAY : 0;
    long offset = local.getOffset().getTotalSeconds() * 1_000_000L;
    long localEnd = nextMultiple(now + offset - origin, period) + origin;
    if (period <= HOUR) {
      // Short windows keep their length when daylight saving time begins or ends.
      return localEnd - offset;
    }
    var end =
        LocalDateTime.ofInstant(Instant.EPOCH.plus(localEnd, ChronoUnit.MICROS), ZoneOffset.UTC);
    return Time.micros(ZonedDateTime.ofLocal(end, zone, local.getOffset()).toInstant());
  }

  private static long nextMultiple(long value, long step) {
    return (Math.floorDiv(value, step) + 1) * step;
  }
}
