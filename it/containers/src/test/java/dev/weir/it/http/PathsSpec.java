package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which paths a pattern matches. A limit of 0 shows a match as 429. */
@TestInstance(PER_CLASS)
abstract class PathsSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              blocked:
                match: ["/login", "/api/*", "/docs/**", "*.pdf", "/a/*/c", "/café"]
                limit: 0
              users:
                match: /users/{id}
                limit: 50/h
            """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/login",
        "/login?next=/",
        "/api",
        "/api/",
        "/api/a/b",
        "/docs/a/b",
        "/x/report.pdf",
        "/a/b/c",
        "/caf%C3%A9"
      })
  void matches(String path) {
    assertThat(app.get(path).status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/logins",
        "/login/help",
        "/x/login",
        "/Login",
        "/apis",
        "/report.pdf/x",
        "/x?a.pdf",
        "/a/c",
        "/a/b/b/c"
      })
  void doesNotMatch(String path) {
    Response response = app.get(path).send();

    assertThat(response.status()).isEqualTo(200);
    assertThat(response.weirHeaders()).isEmpty();
  }

  /** Containers reject some spellings themselves; an unlimited twin of the path shows which. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "/shop/login/",
        "/shop//login",
        "//shop/login",
        "/shop/login//",
        "/shop/./login",
        "/shop/x/../login",
        "/shop/x/%2e%2e/login",
        "/shop/x/..;/login",
        "/shop/login;jsessionid=1",
        "/shop;v=1/login",
        "/shop/;v=1/login",
        "/shop/%6Cogin",
        "/x/../shop/login",
        "http://localhost/shop/login"
      })
  void everySpellingThatReachesTheApplicationMatches(String spelling) {
    String target = spelling.replace("/shop", app.contextPath());
    int unlimited = app.raw("GET", target.replace("ogin", "ogout")).status();

    assertThat(app.raw("GET", target).status()).isEqualTo(unlimited == 200 ? 429 : 400);
  }

  @Test
  void allPathsUnderAPatternShareOneCount() {
    IntStream statuses = IntStream.rangeClosed(1, 100).map(id -> app.get("/users/" + id).status());

    assertThat(statuses.filter(status -> status == 200)).hasSize(50);
  }
}
