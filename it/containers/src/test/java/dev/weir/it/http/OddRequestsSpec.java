package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No request makes Weir throw. Each odd request goes to rules that read every source and then pass
 * or refuse it, and to an exempt path, which shows what the container alone makes of it.
 */
@TestInstance(PER_CLASS)
abstract class OddRequestsSpec {
  private static final List<String> ODD_TEXTS =
      List.of(
          "",
          ",",
          ",,,;;;===",
          "\"",
          "=",
          "%",
          "%z",
          "%zz",
          "%4",
          "%00",
          "%0d%0aX:1",
          "%2F",
          "%5C",
          "%25",
          "%ff%fe",
          "%c0%af",
          "%ed%a0%80",
          "%F0%9F%92%A9",
          "%u0041",
          "ÿþ\u0080",
          "a\tb",
          "{}",
          "${TEST_SECRET}",
          "\\",
          "...",
          ".",
          ";",
          "&&=&",
          "[",
          "[]",
          "[::1",
          "]:",
          ":",
          "::",
          ":::",
          "::1%",
          "1.2.3",
          "1.2.3.4.5",
          "256.1.1.1",
          "1.2.3.4:",
          "1.2.3.4:99999999999",
          "-1",
          "1:2:3:4:5:6:7:8:9",
          "::ffff:1.2.3",
          "for=",
          "for=\"",
          "for=\"[\"",
          "for=\"\\",
          "text/html;q=",
          "text/html;q=NaN",
          "text/html;q=1e999,*/*;q",
          "9".repeat(40),
          "x".repeat(6000),
          "10.0.0.1,".repeat(600),
          "a/".repeat(2000),
          "a=1&".repeat(1500),
          "a=1; ".repeat(300));

  private static final String RULES =
      """
            trusted-proxies: private, 127.0.0.1
            headers: x-ratelimit, ietf
            exempt: /exempt/*
            rules:
              reads-all:
                match: /passed/{v}/*, /refused/{v}/*
                except: ip=192.0.2.0/24, query:q=no, cookie:c=no, header:X-Key=no, /*/*/no, *.no
                by: ip + user + session + host + route + header:X-Key + cookie:c + query:q + path:v
                cost: attribute:cost
                limit: 1000000/h
              refuses:
                match: /refused/*
                limit: 0
            """;

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app = deployer.deploy(RULES);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Forwarded-For, ''",
    "X-Key, ''",
    "Cookie, ''",
    "Cookie, c=",
    "Cookie, JSESSIONID=",
    "Accept, ''",
    "Origin, ''",
    "Test-Peer, ''"
  })
  void inAHeader(String name, String prefix) {
    assertSurvives((path, odd) -> app.get(path + "/v").header(name, prefix + odd));
  }

  @Test
  void inTheForwardedHeader(Deployer deployer) {
    App forwarded = deployer.deploy(RULES + "client-ip-header: Forwarded");

    assertSurvives((path, odd) -> forwarded.get(path + "/v").header("Forwarded", odd));
    assertSurvives((path, odd) -> forwarded.get(path + "/v").header("Forwarded", "for=" + odd));
  }

  @Test
  void inTheHost() {
    assertSurvives((path, odd) -> app.get(path + "/v").host(odd));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v", "/v/"})
  void inThePath(String prefix) {
    assertSurvives((path, odd) -> app.get(path + prefix + odd));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v?", "/v?q="})
  void inTheQuery(String prefix) {
    assertSurvives((path, odd) -> app.get(path + prefix + odd));
  }

  @Test
  void inTheMethod() {
    assertThat(app.call("BREW", "/refused/v").status()).isEqualTo(429);
  }

  private void assertSurvives(BiFunction<String, String, Call> request) {
    for (String odd : ODD_TEXTS) {
      int alone = request.apply("/exempt", odd).status();

      assertThat(alone).as("exempt: %.60s", odd).isIn(200, 400, 406);
      assertThat(request.apply("/passed", odd).status()).as("%.60s", odd).isEqualTo(alone);
      assertThat(request.apply("/refused", odd).status())
          .as("%.60s", odd)
          .isIn(429, alone == 200 ? 429 : alone);
    }
  }
}
