package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.testing.Site;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          limt             | 5/s                     | Did you mean "limit"?
          rate             | 5/s                     | Did you mean "limit"?
          trustedProxies   | ::1                     | Did you mean "trusted-proxies"?
          weir.limit       | 5/s                     | Did you mean "limit"?
          rule.a.limit     | 5/s                     | Did you mean "rules.a.limit"?
          rules.a.mach     | /a                      | Did you mean "rules.a.match"?
          rules.a          | 5/s                     | Did you mean "rules.a.limit"?
          rules.a.b.limit  | 5/s                     | no dots
          rules.a.exempt   | /a                      | top level
          rules.a.nonsense | 1                       | unknown setting
          decides          | default                 | init-params
          limit            | ~~                      | no value
          limit            | 100                     | Did you mean "100/min"?
          limit            | 10000/M                 | a minute or a month
          limit            | 5/mintue                | Did you mean "5/minute"?
          limit            | 5/year                  | Did you mean "5/12month"?
          limit            | 10/s brust 5            | Did you mean "10/s burst 5"?
          limit            | 10/s, burst 5           | Did you mean "10/s burst 5"?
          limit            | 1,000/min               | Did you mean "1000/min"?
          limit            | 1.000/min               | Did you mean "1000/min"?
          limit            | 0.5/s                   | 1/2s
          limit            | 5/1.5h                  | whole number
          limit            | -5/s                    | whole number
          limit            | 5/0s                    | from 1
          limit            | 5/9999d                 | ten years
          limit            | 9007199254740993/s      | from 0 to 999999999999999
          limit            | 10/s burst              | followed by its size
          limit            | 10/s burst 0            | from 1
          limit            | 1/d burst 99999         | ten years
          limit            | 10/s fixed burst 5      | one algorithm
          limit            | 10/month burst 5        | 30d
          limit            | 5/min, 9/60s            | one algorithm and period
          limit            | ${UNSET_HERE}           | UNSET_HERE is unset or empty
          limit            | ${A:5/s}                | ${NAME:-default}
          cost             | 4                       | no request could pass
          cost             | 0                       | 1 or more
          cost             | header:N                | attribute:NAME
          by               | role                    | Did you mean "user"?
          by               | heder:Key               | Did you mean "header"?
          by               | header                  | needs a name
          by               | ip, user                | Did you mean "ip + user"?
          by               | global + ip             | stands alone
          by               | path:id                 | needs {NAME}
          by               | class:no.Such           | no such class
          by               | class:java.lang.String  | must implement dev.weir.http.RequestSource
          match            | api/*                   | Did you mean "/api/*"?
          match            | GTE /a                  | Did you mean "GET"?
          match            | GET POST /a             | with a comma
          match            | /a /b                   | with a comma
          match            | /a*                     | one whole segment
          match            | /a/**/b                 | ** comes last
          match            | /a?b=c                  | query:
          match            | /a/../b                 | containers take
          match            | /users/:id              | Did you mean "{id}"?
          match            | host=*.example          | one whole name
          match            | host=a.example:8080     | without a port
          match            | user=*                  | no wildcards
          match            | route=GET               | as terms
          match            | none, /a                | stands alone
          except           | role!=admin             | under except
          except           | 10.0.0.0/8              | Did you mean "ip=10.0.0.0/8"?
          except           | user=                   | must follow
          exempt           | path:id=1               | needs {NAME}
          fallback         | procede                 | Did you mean "proceed"?
          fallback         | forward:/a              | skip authentication
          fallback         | proceed, redirect:/a    | no effect
          fallback         | file:/no/such.html      | no such file
          fallback         | file:pom.xml 20         | 200 to 599
          fallback         | redirect://other.test   | http(s)
          mode             | shaddow                 | Did you mean "shadow"?
          headers          | ietf, none              | stands alone
          headers          | x-rate-limit            | Did you mean "x-ratelimit"?
          time-zone        | europe/berlin           | Did you mean "Europe/Berlin"?
          wait             | 10s                     | nothing to wait for
          wait             | 10                      | Did you mean "10s"?
          queue            | 5                       | without a wait
          bandwidth        | 500kB/s                 | needs concurrency
          bandwidth        | 500kb/s                 | bits or bytes
          concurrency      | 0                       | from 1
          concurrency      | atuo                    | Did you mean "auto"?
          shed-above       | 80%                     | Did you mean "cpu 80%"?
          shed-above       | cpu 120%                | from 1 to 100
          breaker          | 50%                     | on or off
          breaker.failure-rate | 150%                | from 1 to 100
          rules.a.breaker.opne-for | 5s              | Did you mean "rules.a.breaker.open-for"?
          plan             | header:Plan             | without plans
          plans            | pro                     | each plan's name
          plans.pro        | 9/mni                   | Did you mean "9/min"?
          plans.pro        | unlimited, 9/s          | stands alone
          count            | failed                  | statuses such as 401
          count            | 40x                     | statuses such as 401
          ban              | 15                      | Did you mean "15s"?
          ban              | 4000d                   | the longest is 3650d
          ban-after        | 3                       | the length of a ban
          by               | json:user.phone         | Did you mean "json:/user/phone"?
          max-stale        | 1h                      | without cache
          cache-ignore     | a*b                     | names of query parameters
          cache-size       | 64M                     | Did you mean "64MB"?
          cache-entry-size | 90MB                    | half of cache-size
          fallback         | cache:10min             | take nothing
          fallback         | waiting-room            | burst or paced
          store-timeout    | 200                     | Did you mean "200ms"?
          store-timeout    | 2min                    | the longest is 1m
          on-store-failure | alow                    | Did you mean "allow"?
          on-store-failure | local 150%              | from 1 to 100
          on-store-failure | local 0.3               | a percentage
          on-store-failure | deny 5%                 | only local
          namespace        | {shop}                  | up to 64
          ipv6-prefix      | 129                     | from 1 to 128
          max-keys         | 100,000                 | Did you mean "100000"?
          trusted-proxies  | proxy.example           | expected an address
          trusted-proxies  | 10.0.0.1:80             | without a port
          trusted-proxies  | 10.0.0.0/33             | from 0 to 32
          client-ip-header | A, B                    | one header
          config           | /no/such.yaml           | no such file
          config           | src                     | a directory
          """)
  void aWrongSettingIsNamedWithItsValueAndARemedy(String key, String value, String remedy) {
    assertThatThrownBy(() -> new Site("limit: 3/s", key + ": " + value))
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith("Weir.builder(): " + key + ": \"" + value + "\": ")
        .hasMessageContaining(remedy);
  }

  @Test
  void aPathThatWouldOverflowARequestsStackIsRefused() {
    assertThatThrownBy(() -> new Site("limit: 1/s", "match: " + "/a".repeat(20_000)))
        .hasMessageContaining("at most 100 segments");
  }

  @Test
  void aRuleMustDoSomething() {
    assertThatThrownBy(() -> new Site("rules.a.match: /a"))
        .hasMessageContainingAll("rule \"a\"", "without a limit");
    assertThatThrownBy(() -> new Site("mode: degrade", "by: user"))
        .hasMessageContainingAll("by: \"user\"", "no effect");
    assertThatThrownBy(() -> new Site("rules.a.limit: 1/s"))
        .hasMessageContainingAll("rule \"a\"", "needs a match");
    assertThatThrownBy(() -> new Site("limit: 1/s", "rules.default.limit: 2/s"))
        .hasMessageContaining("duplicate");
    assertThatThrownBy(() -> new Site("limit: 1/s", "by: global", "ban: 1h"))
        .hasMessageContaining("everyone banned");
    assertThatThrownBy(() -> new Site("limit: 1/s", "plans.pro: 9/s"))
        .hasMessageContaining("needs a plan");
    assertThatThrownBy(() -> new Site("plan: role", "plans.pro: 9/s"))
        .hasMessageContaining("all other plans");
    assertThatThrownBy(() -> new Site("concurrency: 4", "count: 401"))
        .hasMessageContaining("without a limit");
    assertThatThrownBy(() -> new Site("concurrency: 4", "by: user"))
        .hasMessageContaining("for all clients together");
    assertThatThrownBy(() -> new Site("concurrency: 4", "wait: 1s", "queue: 65"))
        .hasMessageContainingAll("queue: \"65\"", "max-waiting");
    assertThatThrownBy(() -> new Site()).hasMessageContaining("has no rules");
  }

  @Test
  void aFrontEndsOwnSettingsAreChecked() {
    Weir weir = new Site("rules.api.match: /*", "rules.api.limit: 1/s", "limit: 1/s").weir;
    weir.handler(
        FrontEnd.named("one")
            .with(
                List.of(
                    new Parameter("decides", "api", "here"),
                    new Parameter("headers", "ietf", "here"))));
    assertThat(joining(weir, "two", "decides", "apii")).contains("Did you mean \"api\"?");
    assertThat(joining(weir, "two", "decides", "api")).contains("\"one\" has it too");
    assertThat(joining(weir, "two", "headers", "none")).contains("another value");
    assertThat(joining(weir, "two", "max-keys", "5")).contains("open already");
    assertThat(joining(weir, "api", "limit", "5/s")).contains("rename");
  }

  private static String joining(Weir weir, String name, String key, String value) {
    return catchThrowable(
            () ->
                weir.handler(
                    FrontEnd.named(name).with(List.of(new Parameter(key, value, "there")))))
        .getMessage();
  }

  @Test
  void anUnknownStoreIsRefused() {
    assertThatThrownBy(() -> Weir.builder().store("memroy").build())
        .hasMessageContaining("Did you mean \"memory\"?");
    assertThatThrownBy(() -> Weir.builder().store("rediss://host").build())
        .hasMessageContaining("add the dependency dev.weir:weir-store-redis");
  }

  @Test
  void noValueGivesAnythingButASettingException() {
    var random = new Random(1);
    String[] keys = {
      "limit",
      "by",
      "match",
      "except",
      "exempt",
      "cost",
      "fallback",
      "trusted-proxies",
      "headers",
      "time-zone"
    };
    String[] pieces =
        "1|0|99999999999999999999|/|*|.|,|+|:|=|\"|${|}|{|:-|%| |s|min|month|burst |per |ip|header:|path:|file:|redirect:|GET|::|[|]|é|_"
            .split("\\|", -1);
    for (int i = 0; i < 10_000; i++) {
      var value = new StringBuilder();
      random
          .ints(1 + random.nextInt(7), 0, pieces.length)
          .forEach(piece -> value.append(pieces[piece]));
      String setting = keys[random.nextInt(keys.length)] + ": " + value;
      Throwable thrown = catchThrowable(() -> new Site("config: none", "limit: 3/s", setting));
      if (thrown != null) {
        assertThat(thrown).as(setting).isInstanceOf(SettingException.class);
      }
    }
  }

  @Test
  void aHugeNameMakesNoHugeMessageOrSearch() {
    String name = "a".repeat(100_000);
    assertThat(catchThrowable(() -> new Site("rules." + name + ".limt: 1/s")).getMessage())
        .contains("unknown setting")
        .hasSizeLessThan(1000);
    assertThat(catchThrowable(() -> new Site("limit: ${" + name + "}")).getMessage())
        .startsWith("Weir.builder(): limit")
        .hasSizeLessThan(2000);
    assertThat(Spelling.closest(name + "b", List.of(name))).isNull();
  }
}
