package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitParserTest {
  @ParameterizedTest
  @CsvSource({
    "2/min,                       2/1min",
    "2 / Minute,                  2/1min",
    "2 per minute,                2/1min",
    "2 requests a minute,         2/1min",
    "2/m,                         2/1min",
    "2/60s,                       2/1min",
    "2 every 15 Minutes,          2/15min",
    "10r/s,                       10/1s",
    "5/250ms,                     5/250ms",
    "1_000/HOUR sliding window,   1000/1h",
    "5/week,                      5/7d",
    "5/day Fixed,                 5/1d fixed",
    "5000/month,                  5000/1month",
    "5000 per 3 months fixed,     5000/3month",
    "10/s  burst  50,             10/1s burst 50",
    "10/s BURST=50,               10/1s burst 50",
    "10/sec paced,                10/1s paced",
    "0,                           0/1s",
    "0/min,                       0/1min",
  })
  void reads(String text, String meaning) {
    assertThat(LimitParser.parse(text)).hasToString(meaning);
  }
}
