package dev.weir.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.Limit;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CalendarWindowsTest {
  @ParameterizedTest
  @CsvSource({
    "PT1M,  UTC,               2030-01-01T10:00:00Z,      2030-01-01T10:01:00Z",
    "PT1H,  Asia/Kolkata,      2030-01-01T10:10+05:30,    2030-01-01T11:00+05:30",
    "P7D,   America/New_York,  2030-01-06T23:59-05:00,    2030-01-07T00:00-05:00",
    // Daylight saving time begins and ends: days stretch, minutes and hours do not.
    "P1D,   Europe/Berlin,     2030-03-31T00:30+01:00,    2030-04-01T00:00+02:00",
    "P1D,   Europe/Berlin,     2030-10-27T00:30+02:00,    2030-10-28T00:00+01:00",
    "PT6H,  Europe/Berlin,     2030-03-31T01:00+01:00,    2030-03-31T06:00+02:00",
    "PT2H,  Europe/Berlin,     2030-10-27T02:30+01:00,    2030-10-27T04:00+01:00",
    "PT1M,  Europe/Berlin,     2030-10-27T02:59:30+02:00, 2030-10-27T02:00+01:00",
    "PT1H,  Europe/Berlin,     2030-10-27T02:30+02:00,    2030-10-27T02:00+01:00",
    "P1D,   America/Sao_Paulo, 2017-10-14T12:00-03:00,    2017-10-15T01:00-02:00",
    "1,     UTC,               2028-02-29T23:59:59Z,      2028-03-01T00:00Z",
    "1,     Pacific/Auckland,  2030-12-31T23:00+13:00,    2031-01-01T00:00+13:00",
    "3,     UTC,               2030-05-10T00:00Z,         2030-07-01T00:00Z",
    "12,    UTC,               2030-01-01T00:00Z,         2031-01-01T00:00Z",
  })
  void aWindowEnds(String period, ZoneId zone, OffsetDateTime now, OffsetDateTime end) {
    Limit limit =
        period.startsWith("P")
            ? Limit.of(1, Duration.parse(period)).fixed()
            : Limit.perMonths(1, Integer.parseInt(period));
    assertThat(CalendarWindows.windowEnd(limit, zone, Time.micros(now.toInstant())))
        .isEqualTo(Time.micros(end.toInstant()));
  }
}
