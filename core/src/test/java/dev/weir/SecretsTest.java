package dev.weir;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.rule.Source;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private static final String SECRET = "hunter2";

  @BeforeEach
  void setProperty() {
    System.setProperty("HIDDEN", SECRET);
  }

  @AfterEach
  void clearProperty() {
    System.clearProperty("HIDDEN");
  }

  @Test
  void aSourceOrAStepThatThrowsLogsNoValue() {
    var site =
        new Site(
            Weir.builder()
                .rule(
                    "default",
                    rule ->
                        rule.by(Source.of(request -> "" + Integer.parseInt(request.header("Key"))))
                            .fallback(
                                (request, refusal) -> {
                                  throw new IllegalStateException(request.header("Key"));
                                })),
            "limit: 1/min");
    try (var logs = new Logs()) {
      for (int status : List.of(200, 429, 429)) {
        assertThat(site.status(get("/").with("Key", SECRET))).isEqualTo(status);
      }
      assertThat(logs.lines()).hasSize(3);
      assertThat(logs.lines().toString())
          .contains("NumberFormatException", "IllegalStateException")
          .doesNotContain(SECRET);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "store: nosuch://user:hunter2@host",
        "store: nosuch://:p@ss/hunter2@host",
        "store: nosuch://host?password=hunter2",
        "store: user:hunter2@host:6379",
        "stor: nosuch://:hunter2@host",
        "secert: hunter2",
        "store: ${HIDDEN}",
        "store: ${UNSET_HERE:-hunter2}",
        "config: ${HIDDEN}",
        "max-keys: ${HIDDEN}",
        "trusted-proxies: ${HIDDEN}",
        "time-zone: ${HIDDEN}",
        "headers: ${HIDDEN}",
        "limit: 1/${HIDDEN}",
        "by: ${HIDDEN}",
        "by: class:${HIDDEN}",
        "cost: ${HIDDEN}",
        "mode: ${HIDDEN}",
        "match: ${HIDDEN}",
        "fallback: file:${HIDDEN}",
        "fallback: redirect:https://a/${HIDDEN} b",
        "exempt: header:Key=hunter2 GTE",
        "exempt: header:Authorization=Bearer hunter2",
        "exempt: heder:Key=hunter2",
        "exempt: header:Authorization=Basic hunter/2",
        "exempt: header:Key=ab,hunter",
        "exempt: header:Key:hunter2",
        "exempt: header:Key hunter",
        "exempt: header:Key=${HIDDEN} cookie:c=hunter2 GTE",
        "exempt: [cookie:c=hunter2, /a/{id}]",
        "exempt: *hunter2",
        "store: nosuch://:hunter2@host\n oops: 1",
      })
  void anErrorShowsNoSecret(String line, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("weir.yaml"), line);
    Weir.Builder builder =
        Weir.builder().config(line.startsWith("config") ? "${HIDDEN}" : file.toString());
    Throwable error = catchThrowable(builder::build);
    assertThat(error).isInstanceOf(IllegalArgumentException.class).hasNoCause();
    assertThat(error.getMessage()).doesNotContain("weir-store-memory").doesNotContain("hunter");
  }
}
