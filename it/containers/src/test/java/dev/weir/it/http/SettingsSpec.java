package dev.weir.it.http;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where settings come from, and which of them wins. */
abstract class SettingsSpec {
  private static final String ON_CLASS_PATH = "/WEB-INF/classes/weir.yaml";

  @Test
  void contextParamsAloneMakeARule(Deployer deployer) {
    App app = deployer.deploy(deployer.war().contextParam("weir.limit", "2/h"));

    assertThat(app.get("/").exhaust()).isEqualTo(2);
    assertThat(app.get("/").send().body()).contains("\"default\"");
  }

  @Test
  void theFileIsFoundOnTheClassPath(Deployer deployer) {
    App app = deployer.deploy(deployer.war().file(ON_CLASS_PATH, "limit: 3/h"));

    assertThat(app.get("/").exhaust()).isEqualTo(3);
  }

  @Test
  void aContextParamWinsOverTheFileAndWebInfOverTheClassPath(Deployer deployer) {
    War war =
        deployer
            .war()
            .file(ON_CLASS_PATH, "limit: 1/h")
            .yaml(
                """
                rules:
                  a: {match: /a, limit: 2/h}
                  b: {match: /b, limit: 2/h}
                """)
            .contextParam("weir.rules.b.limit", "4/h");
    App app = deployer.deploy(war);

    assertThat(app.get("/a").exhaust()).isEqualTo(2);
    assertThat(app.get("/b").exhaust()).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({
    "/WEB-INF/limits.yaml,       /WEB-INF/limits.yaml",
    "classpath:conf/limits.yaml, /WEB-INF/classes/conf/limits.yaml"
  })
  void configNamesAnotherFileInTheWar(String config, String path, Deployer deployer) {
    War war = deployer.war().yaml("limit: 1/h").file(path, "limit: 3/h");

    App app = deployer.deploy(war.contextParam("weir.config", config));

    assertThat(app.get("/").exhaust()).isEqualTo(3);
  }

  @Test
  void configNamesAFileOnDisk(Deployer deployer, @TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("limits.yaml"), "limit: ${TEST_UNSET:-3}/h");

    App app = deployer.deploy(deployer.war().contextParam("weir.config", file.toString()));

    assertThat(app.get("/").exhaust()).isEqualTo(3);
  }

  @Test
  void aFileFromAnotherEditorReadsLikeACleanOne(Deployer deployer) {
    String text = "rules:\r\n  x:\r\n    match: get /x\r\n    limit: 2 per Hour\r\n";

    App app = deployer.deploy(deployer.war().file("/WEB-INF/weir.yaml", text.getBytes(UTF_16)));

    assertThat(app.get("/x").exhaust()).isEqualTo(2);
  }
}
