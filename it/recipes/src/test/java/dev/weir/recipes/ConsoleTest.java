package dev.weir.recipes;

import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConsoleTest extends OnSite {
  private static final String TOKEN = "a-token-of-the-operators";

  @AfterEach
  void forgetTheEnvironment() {
    System.clearProperty("WEIR_TOKEN");
  }

  @Test
  void theCurlCommandRaisesALimit() throws Exception {
    System.setProperty("WEIR_TOKEN", TOKEN);
    String servlet = Section.of("console.md", "Set-up").block("xml");
    site.file("web.xml", "<web-app version='6.0'>" + servlet + "</web-app>");
    Visitor visitor = site.weir("rules: {api: {match: /api/*, limit: 5/min}}").serveOk();
    var curl = new Section(Section.of("console.md", "The JSON API").block("sh"));
    String[] authorization =
        curl.all("-H \"(.*?)\"").get(0).replace("$WEIR_TOKEN", TOKEN).split(": ");

    visitor.post(
        curl.all("https://[\\w.]+(\\S+)").get(0), curl.all("--json '(.*?)'").get(0), authorization);

    assertThat(header(visitor.get("/api/orders"), "X-RateLimit-Limit")).isEqualTo("500");
  }
}
