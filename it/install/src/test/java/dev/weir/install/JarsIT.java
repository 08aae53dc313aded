package dev.weir.install;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.recipes.Section;
import dev.weir.redis.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jars are what docs/install.md and the BOM say, and work as modules. */
class JarsIT {
  private static final String MAIN =
      """
      package shop;
      import dev.weir.*;
      public class Main {
        public static void main(String[] arguments) {
          try (Weir weir = Weir.builder().config("weir.yaml").build()) {
            Limiter sms = weir.rule("sms");
            System.out.println(
                "[" + sms.tryAcquire("ann").allowed() + " " + sms.tryAcquire("ann").allowed() + "]");
          }
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void theBomAndThePageListEveryArtifact() throws IOException {
    List<String> published =
        Section.page("pom.xml").all("<module>(?!bom<|it<)(.*?)</module>").stream()
            .map(module -> "weir-" + module)
            .toList();
    Section bom = Section.page("bom/pom.xml");

    assertThat(bom.all("<dependency>.*?<artifactId>(.*?)<")).hasSameElementsAs(published);
    assertThat(bom.all("^  <version>(.*?)<"))
        .isEqualTo(Section.page("pom.xml").all("^  <version>(.*?)<"));
    assertThat(Jars.all()).map(Jars::name).containsAll(published);
    assertThat(Section.page("docs/install.md").all("^\\| `([\\w-]+)` \\| [\\d,]+ \\|"))
        .hasSameElementsAs(Jars.all().stream().map(Jars::name).toList());
  }

  @Test
  void eachJarIsTheModuleThatThePageNames() throws IOException {
    Section page = Section.page("docs/install.md");
    for (Path jar : weirJars()) {
      assertThat(page.all("^\\| `" + Jars.name(jar) + "` \\| `(dev[\\w.]+)`"))
          .containsExactly(module(jar).name());
    }
  }

  /** No compiler checks this for the automatic modules. */
  @Test
  void coreExportsWhatTheOthersUse() throws IOException {
    ModuleDescriptor core = module(Path.of("target/jars/filter/weir-core.jar"));
    for (Path jar : weirJars()) {
      ModuleDescriptor module = module(jar);
      if (module.isAutomatic()) {
        Set<String> visible = new HashSet<>(module.packages());
        visible.add("dev.weir.servlet.support"); // an automatic module, which exports all
        core.exports().stream()
            .filter(export -> !export.isQualified() || export.targets().contains(module.name()))
            .forEach(export -> visible.add(export.source()));
        List<String> used =
            new Section(run("jdeps", "-verbose:package", jar.toString()))
                .all("-> (dev\\.weir\\S*)");
        assertThat(used).as(module.name()).isNotEmpty().isSubsetOf(visible);
      }
    }
  }

  @Test
  void aModuleFindsTheMemoryStore() throws Exception {
    assertThat(runAsModule(Jars.ofFilter(), "store: memory")).isEqualTo("true false");
  }

  /** With every jar there, so that a package in two of them would stop the JVM. */
  @Test
  void aModuleFindsTheRedisStore() throws Exception {
    try (RedisServer redis = RedisServer.start()) {
      String store =
          "store: %s\nnamespace: shop\nsecret: s3cret\nstore-timeout: 30s".formatted(redis.url());

      assertThat(runAsModule(Jars.all(), store)).isEqualTo("true false");
      assertThat(runAsModule(Jars.all(), store)).isEqualTo("false false");
    }
  }

  private String runAsModule(List<Path> jars, String store) throws Exception {
    String path = jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
    String descriptor = Section.page("docs/install.md").block("java");
    Files.writeString(folder.resolve("weir.yaml"), store + "\nrules: {sms: {limit: 1/h}}");
    run(
        "javac",
        "--module-path=" + path,
        "-d",
        folder + "/classes",
        Files.writeString(folder.resolve("module-info.java"), descriptor).toString(),
        Files.writeString(folder.resolve("Main.java"), MAIN).toString());
    try (var shop =
        new Program(folder, "-p", path + File.pathSeparator + "classes", "-m", "shop/shop.Main")) {
      return shop.await("\\[((true|false) \\w+)]");
    }
  }

  private static List<Path> weirJars() throws IOException {
    return Jars.all().stream().filter(jar -> Jars.name(jar).startsWith("weir-")).toList();
  }

  private static ModuleDescriptor module(Path jar) {
    return ModuleFinder.of(jar).findAll().iterator().next().descriptor();
  }

  private static String run(String tool, String... arguments) {
    var output = new StringWriter();
    var writer = new PrintWriter(output);
    int status = ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments);
    assertThat(status).as(output.toString()).isZero();
    return output.toString();
  }
}
