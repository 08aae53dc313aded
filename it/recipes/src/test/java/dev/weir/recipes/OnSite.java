package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a site of its own. */
@Timeout(120)
abstract class OnSite {
  @TempDir Path folder;
  Site site;

  @BeforeEach
  void createSite() throws IOException {
    site = new Site(folder);
  }

  @AfterEach
  void closeSite() throws Exception {
    site.close();
  }

  static void assertRefusedBy(String rule, HttpResponse<String> response) {
    assertThat(response.statusCode()).isEqualTo(429);
    assertThat(response.body()).contains("\"" + rule);
  }

  static void assertWait(long seconds, HttpResponse<String> response) {
    assertThat(response.statusCode()).isEqualTo(429);
    assertThat(Visitor.header(response, "Retry-After")).isEqualTo(Long.toString(seconds));
  }
}
