package dev.weir.it;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tomcat's cache of the application's files hides no edit. */
abstract class TomcatReloadSpec {
  @ParameterizedTest
  @ValueSource(strings = {"/WEB-INF/weir.yaml", "/WEB-INF/classes/weir.yaml"})
  void anEditIsSeenAndSoIsAFileThatComesBack(String path, Deployer deployer) throws IOException {
    App app =
        deployer.deploy(
            deployer.war().file(path, "limit: 100/s").listener("ResourceCacheListener"));
    Path file = Path.of(app.log().replaceFirst("(?s).*unpacked in <(.*?)>.*", "$1"), path);
    assertThat(app.get("/").send().limit()).isEqualTo(100);

    Files.delete(file);
    until("the file is missed", () -> app.log().contains("no such file"));
    Files.writeString(file, "limit: 200/s");

    until("the edit applies", () -> app.get("/").send().limit() == 200);
  }
}
