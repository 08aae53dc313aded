package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /login                          | POST /login/            | true
          /login                          | GET //login             | true
          /login/                         | GET /login              | true
          /login                          | GET /login/x            | false
          /login                          | GET /logins             | false
          /login                          | GET /Login              | false
          /                               | GET /                   | true
          /                               | GET /a                  | false
          /news/index.html                | GET /news/              | true
          /news/index.html                | GET /news/other.html    | false
          /                               | GET /index.jsp          | true
          /api/*                          | GET /api                | true
          /api/**                         | GET /api/a/b            | true
          /api/*                          | GET /apis               | false
          /a/*/c                          | GET /a/b/c              | true
          /a/{id}/c                       | GET /a/c                | false
          /a/{id}                         | GET /a/                 | false
          /a/{id}/*                       | GET /a/1/2/3            | true
          *.pdf                           | GET /a/b.pdf/           | true
          *.pdf                           | GET /a.pdf/b            | false
          /reports/* *.pdf                | GET /reports/a.pdf      | true
          /reports/* *.pdf                | GET /other/a.pdf        | false
          /caf%C3%A9/a%20b+c              | GET /café/a b+c         | true
          get /x                          | HEAD /x                 | true
          HEAD /x                         | GET /x                  | false
          POST /x, GET /y                 | GET /x                  | false
          POST /x, GET /y                 | GET /y                  | true
          /u/{id} path:id=7               | GET /u/7                | true
          /u/{id} path:id=7               | GET /u/8                | false
          query:a=b                       | GET /?x=1&%61=b&a=c     | true
          query:a=b                       | GET /?a=c&a=b           | false
          ip=192.0.2.0/24                 | GET /                   | true
          ip=10.0.0.0/8                   | GET /                   | false
          host=SHOP.example               | GET /                   | true
          header:Agent="My Bot, v2"       | GET /                   | true
          header: Agent = "My Bot, v2"    | GET /                   | true
          header:Agent=My                 | GET /                   | false
          header:Token=a=b==              | GET /                   | true
          role=admin GET                  | GET /                   | true
          role=guest                      | GET /                   | false
          none                            | GET /                   | false
          """)
  void matches(String condition, String line, boolean holds) {
    FakeRequest request =
        new FakeRequest(line)
            .with("Agent", "My Bot, v2")
            .with("Role", "admin")
            .with("Token", "a=b==");
    assertThat(new Site("limit: 0", "match: " + condition).status(request))
        .isEqualTo(holds ? 429 : 200);
  }

  @Test
  void aPlaceholderAfterAnEqualsSignIsOneValue() {
    System.setProperty("ODD_TOKEN", "GET, /a \"b\" ${c}");
    try {
      var site = new Site("limit: 0", "exempt: header:Token=${ODD_TOKEN}, /health");
      assertThat(site.status(get("/a").with("Token", "GET, /a \"b\" ${c}"))).isEqualTo(200);
      assertThat(site.status(get("/a").with("Token", "GET"))).isEqualTo(429);
      assertThat(site.status(get("/health"))).isEqualTo(200);
    } finally {
      System.clearProperty("ODD_TOKEN");
    }
  }

  @Test
  void exceptSeesTheVariablesOfTheMatch() {
    var site = new Site("limit: 0", "match: /t/{tenant}/*", "except: path:tenant=own");
    assertThat(site.status(get("/t/own/x"))).isEqualTo(200);
    assertThat(site.status(get("/t/other/x"))).isEqualTo(429);
  }

  @Test
  void manyRulesMatchAsRegularExpressionsWould() {
    var random = new Random(1);
    List<String> patterns = new ArrayList<>();
    List<String> settings = new ArrayList<>(List.of("headers: ietf"));
    for (int i = 0; i < 60; i++) {
      patterns.add(path(random, "a", "b", "{x}") + (random.nextBoolean() ? "/*" : "/"));
      settings.add("rules.r" + i + ".match: " + patterns.get(i));
      settings.add("rules.r" + i + ".limit: 9999/s");
    }
    var site = new Site(settings.toArray(String[]::new));
    for (int i = 0; i < 500; i++) {
      String path = path(random, "a", "b", "c", "*") + "/";
      List<String> expected = new ArrayList<>();
      for (int rule = 0; rule < patterns.size(); rule++) {
        if (path.matches(patterns.get(rule).replace("*", ".*").replace("{x}", "[^/]+"))) {
          expected.add("\"r" + rule + "\";q=9999;w=1");
        }
      }
      assertThat(site.send(get(path)).headers().getOrDefault("RateLimit-Policy", ""))
          .isEqualTo(String.join(", ", expected));
    }
  }

  private static String path(Random random, String... segments) {
    return random
        .ints(random.nextInt(5), 0, segments.length)
        .mapToObj(i -> "/" + segments[i])
        .collect(Collectors.joining());
  }
}
