package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules see the same path however the container splits it among servlets. */
@TestInstance(PER_CLASS)
abstract class MappingsSpec {
  private static final String WELCOME =
      "<welcome-file-list><welcome-file>index.html</welcome-file></welcome-file-list>";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml(
                """
                rules:
                  servlets:  {match: [/exact, /prefix/orders, /pay/now.do, /logo.txt], limit: 0}
                  directory: {match: /docs, limit: 2/h}
                  closed:    {match: /closed, limit: 0}
                """)
            .weirFilter("weir")
            .okServlet("/exact", "/prefix/*", "*.do")
            .xml(WELCOME)
            .file("/logo.txt", "logo")
            .file("/docs/index.html", "docs")
            .file("/closed/index.html", "closed");
    app = deployer.deploy(war);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/exact", "/prefix/orders", "/pay/now.do", "/logo.txt"})
  void everyKindOfMappingIsMatched(String path) {
    assertThat(app.get(path).status()).isEqualTo(429);
  }

  @Test
  void aRuleForADirectoryCoversItsWelcomeFile() {
    assertThat(app.get("/docs/").send().body()).isEqualTo("docs");
    assertThat(app.get("/docs/").exhaust()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/;a=b", "//", "/.", "/./", "/%2e", "/x/..", "/x/%2e%2e", "/.;a=b"})
  void noSpellingOfADirectoryReachesItsWelcomeFileUncounted(String ending) {
    assertThat(app.get("/closed" + ending).status()).isIn(429, 400);
  }

  @Test
  void aRuleForAWelcomeFileCoversItsDirectory(Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .yaml("rules: {file: {match: /news/index.html, limit: 2/h}}")
            .weirFilter("weir")
            .xml(WELCOME)
            .file("/news/index.html", "news");
    App news = deployer.deploy(war);

    assertThat(news.get("/news/index.html").send().body()).isEqualTo("news");
    assertThat(news.get("/news/").exhaust()).isEqualTo(1);
  }

  @Nested
  class Unreachable extends UnreachableRulesSpec {}
}
