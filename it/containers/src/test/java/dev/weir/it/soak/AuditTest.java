package dev.weir.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The soak's check for excess lets the most that is allowed pass, and not one more. */
class AuditTest {
  @ParameterizedTest
  @CsvSource({
    "2/s,         false, 0 900 1001,      1100",
    "2/s fixed,   false, 900 901 1000 1001, 1900",
    "1/s burst 2, false, 0 0 1000,        1900",
    "1/s paced,   false, 0 1000,          1900",
    "1/s,         true,  0 1 2 3 4,       5"
  })
  void oneTooManyIsFound(String limit, boolean hasOutage, String allowed, long oneMore) {
    var audit = new Audit(3);
    if (hasOutage) {
      audit.outage(0, 10);
    }
    Stream.of(allowed.split(" "))
        .map(Long::valueOf)
        .forEach(time -> audit.passed("ann", Route.limits(limit), time, time));
    assertThat(audit.excesses()).isEmpty();

    audit.passed("ann", Route.limits(limit), oneMore, oneMore);

    assertThat(audit.excesses()).hasSize(1);
  }
}
