package dev.weir.config;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.Condition;
import dev.weir.testing.Site;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Patterns of other tools, which Weir would compare letter by letter and so never match. */
class ForeignPatternsTest {
  private static void assertRefused(String condition, String advice) {
    for (String key : List.of("match", "except", "exempt")) {
      assertThatThrownBy(() -> new Site("limit: 0", key + ": " + condition))
          .isInstanceOf(SettingException.class)
          .hasMessageContainingAll(key + ": ", advice);
    }
  }

  private static void assertMatchesOnly(String value, String written) {
    var site = new Site("limit: 0", "match: header:User-Agent=" + written);
    assertThat(site.status(get("/").with("User-Agent", value))).isEqualTo(429);
    assertThat(site.status(get("/").with("User-Agent", "Googlebot"))).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*bot*",
        "curl/*",
        "*",
        "*/*",
        "bot?",
        "v?.0",
        ".*bot.*",
        ".+bot",
        "^curl",
        "bot$",
        "bot|crawler",
        "v1|v2",
        "(?i)bot",
        "(bot)",
        "[Bb]ot",
        "v[0-9]+",
        "v\\d+",
        "a\\.b",
        "\\bbot\\b",
        "{bot,spider}",
        "%bot%",
        "bot%",
        "/bot/",
        "/bot/i",
        "~bot",
        "!bot",
        "=bot",
        ">5",
        "regex:bot",
        "'bot'",
        "“bot”"
      })
  void aValueIsRefusedUnlessItIsQuotedOrFromAPlaceholder(String value) {
    assertRefused("header:User-Agent=" + value, "double quotes");
    assertMatchesOnly(value, '"' + value + '"');
    System.setProperty("FOREIGN_VALUE", value);
    try {
      assertMatchesOnly(value, "${FOREIGN_VALUE}");
    } finally {
      System.clearProperty("FOREIGN_VALUE");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "curl/8.5.0",
        "application/vnd.api+json",
        "text/html;charset=utf-8",
        "1.2.3-rc.1+b7",
        "+a/9Zw==",
        "/9j/4AAQ+/",
        "eyJh.eyJz-_.c2ln",
        "Ab8Q~x.y_z",
        "$2a$10$N9qo",
        "+4915112345",
        "ann+x@example.org",
        "auth0|5f7c8ec7c33c",
        "CORP\\dave",
        "https://a.example/b?c=d",
        "/home/?tab=1",
        "http://[::1]:8080",
        "a%20b",
        "%2Fhome",
        "50%",
        "urn:a:b",
        "W/abc",
        "hi!"
      })
  void anOrdinaryValueNeedsNoQuotes(String value) {
    assertMatchesOnly(value, value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          header:User-Agent~*bot*     # the only comparison
          header:User-Agent ~* bot    # the only comparison
          header:User-Agent~=bot      # the only comparison
          header:User-Agent =~ bot    # the only comparison
          header:User-Agent^=curl     # the only comparison
          header:User-Agent*=bot      # the only comparison
          cookie:a$=b                 # the only comparison
          query:page>=5               # the only comparison
          query:page > 5              # the only comparison
          user == ann                 # the only comparison
          header:X contains bot       # the only comparison
          header:X!=a                 # under except
          role != admin               # under except
          !role=admin                 # under except
          !/health                    # under except
          not /health                 # under except
          GET|POST /a                 # comma
          cookie:_ga*=1               # no wildcards
          json:/items/*/id=1          # one whole name
          role=admin*                 # double quotes
          user=${UNSET_HERE:-ann}*    # double quotes
          ip=10.0.*                   # 10.0.0.0/8
          ^/api/.*$                   # /api/*
          ~ ^/api                     # /api/*
          /api/.*                     # /api/*
          /api/.+                     # /api/*
          /api/...                    # /api/*
          /api/(v1|v2)/a              # comma
          /a|/b                       # comma
          /api/v[12]                  # {name}
          /api/v1?/a                  # {name}
          /users/\\d+                 # {name}
          /login$                     # {name}
          /users(.:format)            # {name}
          *.(jpg|png)                 # comma
          *.php$                      # {name}
          /${UNSET_HERE:-a}/[0-9]+    # {name}
          /users/{id:\\d+}            # Did you mean "{id}"?
          /users/{id: [0-9]{1,3}}     # Did you mean "{id}"?
          /users/:user-id             # Did you mean "{user-id}"?
          /users/:id(\\d+)            # Did you mean "{id}"?
          /users/:id.json             # Did you mean "{id}"?
          /users/<int:id>             # Did you mean "{id}"?
          /users/[id]                 # Did you mean "{id}"?
          """)
  void theErrorSaysWhatToWrite(String condition, String advice) {
    assertRefused(condition, advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          /odata/$batch           # /odata/$batch
          /odata/Products(1)      # /odata/Products(1)
          /v1/jobs:cancel         # /v1/jobs:cancel
          /~ann/@me/c++           # /~ann/@me/c++
          /a/%5Bid%5D             # /a/[id]
          GET "/a/[id]/*"         # /a/[id]/b
          "/a b, c/:id"           # /a b, c/:id
          /a/${UNSET_HERE:-[id]}  # /a/[id]
          ${UNSET_HERE:-/a/[id]}  # /a/[id]
          """)
  void anOrdinaryOrQuotedPathMatches(String condition, String path) {
    var site = new Site("limit: 0", "match: " + condition);
    assertThat(site.status(get(path))).isEqualTo(429);
    assertThat(site.status(get("/a/7"))).isEqualTo(200);
  }

  @Test
  void aPathFromJavaIsCheckedToo() {
    assertThatThrownBy(() -> Condition.path("/api/(v1|v2)/*")).hasMessageContaining("{name}");
  }

  @Test
  void theErrorShowsNoPartOfTheValue() {
    for (String term : List.of("header:Key=hunter*2", "header:Key~hunter2", "cookie:c ~ hunter2")) {
      assertThatThrownBy(() -> new Site("limit: 0", "exempt: " + term))
          .hasMessageNotContaining("hunter");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          GET,HEAD /health      # write GET /* if that is meant
          put, post /login      # write PUT /* if that is meant
          OPTIONS,GET,POST /a   # write GET /* if that is meant
          host=.example.com     # one whole name
          query:a=1&b=2         # query:a=1 query:b=2
          /files/{path...}      # /api/* for all
          """)
  void aListOfMethodsAndOtherNearMissesAreRefused(String condition, String advice) {
    assertRefused(condition, advice);
  }

  @ParameterizedTest
  @ValueSource(strings = {"OPTIONS, GET /a", "POST, PUT", "DELETE /*, GET /a", "POST, /admin/*"})
  void aMethodMayStillBeAConditionOfItsOwn(String conditions) {
    assertThat(new Site("limit: 0", "match: " + conditions).status(get("/b"))).isEqualTo(200);
  }
}
