package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Weir;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache                            | SINGLE false null null [cache:6379]  0
          REDISS://cache_1:6380/                   | SINGLE true null null [cache_1:6380]  0
          redis://:pw@[::1]/3                      | SINGLE false null pw [::1:6379]  3
          redis://pw@cache                         | SINGLE false null pw [cache:6379]  0
          redis://me:@cache                        | SINGLE false me null [cache:6379]  0
          redis://me:p@s/s?#:+%25@cache            | SINGLE false me p@s/s?#:+% [cache:6379]  0
          redis-sentinel://:pw@a,b:1/main/2        | SENTINEL false null pw [a:26379, b:1] main 2
          rediss-cluster://a:7000, b:7001          | CLUSTER true null null [a:7000, b:7001]  0
          """)
  void reads(String text, String parts) {
    RedisUrl url = RedisUrl.parse(text);
    assertThat(
            "%s %s %s %s %s %s %s"
                .formatted(
                    url.kind(),
                    url.isTls(),
                    url.user(),
                    url.password(),
                    url.hosts(),
                    url.primary(),
                    url.database()))
        .isEqualTo(parts);
  }

  @Test
  void readsOptions() {
    assertThat(
            RedisUrl.parse("rediss-sentinel://a/main?sentinel-password=a%40b&ca=/ca.pem").options())
        .isEqualTo(Map.of("sentinel-password", "a@b", "ca", "/ca.pem"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis:/:hunter2@localhost                                   | expected a URL
          redis://:hunter2@                                           | expected host
          redis://:hunter2localhost:6379                              | expected host
          redis://me:hunter2                                          | expected host
          redis://:hunter2@localhost:99999                            | from 1 to 65535
          redis://:hunter2%@localhost                                 | write %25
          redis://:hunter2@localhost,localhost                        | several hosts
          redis://:hunter2@localhost/shop                             | database's number
          redis://localhost?password=hunter2                          | the options are
          redis-cluster://:hunter2@localhost/1                        | database 0 only
          redis-sentinel://:hunter2@localhost                         | primary's name
          redis-sentinel://localhost/main?sentinel-password=a@hunter2 | %40
          rediss://:hunter2@localhost?ca=/no/such.pem                 | PEM
          """)
  void aMalformedUrlStopsTheStartAndKeepsItsPassword(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(Weir.builder().store(url).namespace("shop").secret("none")::build)
        .withMessageContaining("store: ")
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }
}
