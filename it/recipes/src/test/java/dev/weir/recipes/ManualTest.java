package dev.weir.recipes;

import static dev.weir.recipes.Section.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.Weir;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.xml.sax.InputSource;

/**
 * Every page's examples and links. A {@code yaml} block is a rules file, so other YAML is fenced as
 * {@code yml}. A name that a Java block takes for granted goes in {@link Assumed}.
 */
class ManualTest {
  private static final List<String> IMPORTS =
      List.of(
          "java.time.*",
          "java.nio.file.Path",
          "java.security.Principal",
          "java.util.function.*",
          "jakarta.websocket.server.*",
          "jakarta.ws.rs.*",
          "jakarta.ws.rs.core.Context",
          "jakarta.ws.rs.core.Response",
          "jakarta.ws.rs.ext.Providers",
          "org.springframework.http.ResponseEntity",
          "org.springframework.web.bind.annotation.*");

  @TempDir Path folder;

  static List<String> pages() throws IOException {
    try (Stream<Path> top = Files.list(ROOT);
        Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(top, docs)
          .map(page -> ROOT.relativize(page).toString())
          .filter(page -> page.endsWith(".md"))
          .sorted()
          .toList();
    }
  }

  static List<Named<String>> yaml() throws IOException {
    return blocks("yaml");
  }

  static List<Named<String>> xml() throws IOException {
    return blocks("xml");
  }

  /** All but the module declaration, which it/install runs. */
  static Stream<Named<String>> java() throws IOException {
    return blocks("java").stream().filter(block -> !block.getPayload().startsWith("module "));
  }

  @ParameterizedTest
  @MethodSource("yaml")
  void rulesLoad(String block) throws IOException {
    Files.createDirectory(folder.resolve("WEB-INF"));
    for (String file : new Section(block).all("file:/([\\w./-]+)")) {
      Files.createDirectories(folder.resolve(file).getParent());
      Files.writeString(folder.resolve(file), "busy");
    }
    String withDefaults =
        block
            .replaceAll("(\\$\\{\\w*URL)}", "$1:-redis://127.0.0.1}")
            .replaceAll("(\\$\\{\\w*RANGE)}", "$1:-10.0.0.0/8}")
            .replaceAll("(\\$\\{\\w+)}", "$1:-a-long-secret-of-the-readers-own}");
    Files.writeString(folder.resolve("WEB-INF/weir.yaml"), withDefaults);

    // One rule more, for a block that has only settings.
    Weir.builder()
        .set("rules.other.match", "/other")
        .set("rules.other.limit", "1/s")
        .config("/WEB-INF/weir.yaml")
        .check(folder);
  }

  /** The settings in the last cell of each row that shows a way over. */
  static Stream<List<String>> waysOver() throws IOException {
    return Section.page("docs/comparison.md").all("\\|([^|\n]*)\\|$").stream()
        .map(cell -> new Section(cell).all("`([a-z-]+: [^`]+)`"))
        .filter(settings -> !settings.isEmpty());
  }

  @ParameterizedTest
  @MethodSource("waysOver")
  void waysOverLoad(List<String> settings) {
    var all = new HashMap<>(Map.of("limit", "1/s", "concurrency", "1"));
    settings.stream().map(setting -> setting.split(": ", 2)).forEach(s -> all.put(s[0], s[1]));
    Weir.Builder builder = Weir.builder();
    all.forEach(builder::set);

    builder.check(folder);
  }

  @Test
  void theMessageForAMistakeIsAsShown() throws IOException {
    Files.writeString(
        Files.createDirectory(folder.resolve("WEB-INF")).resolve("weir.yaml"),
        "rules:\n  api:\n    match: /api/*\n    limit: 10/s brust 5\n");

    assertThatThrownBy(() -> Weir.builder().check(folder))
        .hasMessage(Section.page("docs/settings.md").block("text").strip());
  }

  @Test
  void settingsHasEveryKeyOfARule() throws IOException {
    String message =
        catchThrowable(() -> Weir.builder().set("rules.api.zzzzzz", "1").check(folder))
            .getMessage();
    String keys = new Section(message).all("a rule has ([a-z, -]+)").get(0);

    assertThat(Section.of("settings.md", "A rule").all("`([a-z-]+)`")).contains(keys.split(", "));
  }

  @ParameterizedTest
  @MethodSource("java")
  void javaCompiles(String block) throws IOException {
    String code =
        block
            .replaceAll("(class [^{\n]*)\\{ \\.\\.\\. }", "$1{}")
            .replace("{ ... }", "{ throw null; }")
            .replaceAll("(?m)^public class ", "class ");
    boolean hasMethods =
        !new Section(code).all("^((?:public )?(?!new )\\w[\\w<>]* \\w+\\()").isEmpty();
    String body =
        hasMethods ? code : "Object run() throws Exception { if (true) {" + code + "} return 0; }";

    new Code(folder)
        .type(
            "class Example { abstract class Block extends dev.weir.recipes.Assumed {" + body + "}}",
            Stream.concat(IMPORTS.stream(), api().stream()).toArray(String[]::new));
  }

  @ParameterizedTest
  @MethodSource("xml")
  void xmlNamesWhatExists(String block) throws Exception {
    DocumentBuilderFactory.newDefaultInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader("<example>" + block + "</example>")));

    var xml = new Section(block);
    for (String name : xml.all("-class>([\\w.$]+)</")) {
      Class.forName(name, false, getClass().getClassLoader());
    }
    for (String module : xml.all("<artifactId>weir-(.*?)<")) {
      assertThat(ROOT.resolve(module).resolve("pom.xml")).exists();
    }
    assertThat(xml.all("<artifactId>weir-[\\w-]+</artifactId>\\s*<version>(.*?)<"))
        .isSubsetOf(Section.page("pom.xml").all("^  <version>(.*?)<"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(String page) throws IOException {
    for (String link : prose(page).all("]\\((?!\\w+:)([^)\\s]+)\\)")) {
      String[] parts = link.split("#", -1);
      String target = parts[0].isEmpty() ? page : Path.of(page).resolveSibling(parts[0]).toString();
      assertThat(ROOT.resolve(target)).as("%s in %s", link, page).exists();
      if (parts.length > 1) {
        assertThat(prose(target).all("^#+ (.*?)$"))
            .as("%s in %s", link, page)
            .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
            .map(title -> title.replace(' ', '-'))
            .contains(parts[1]);
      }
    }
  }

  private static Section prose(String page) throws IOException {
    return new Section(Section.page(page).text().replaceAll("(?ms)^```.*?^```$", ""));
  }

  private static List<Named<String>> blocks(String language) throws IOException {
    var found = new ArrayList<Named<String>>();
    for (String page : pages()) {
      for (String block : Section.page(page).blocks(language)) {
        found.add(Named.of(page + ": " + block.lines().findFirst().orElseThrow(), block));
      }
    }
    return found;
  }

  /** An import for each published package that is not internal. */
  private static List<String> api() throws IOException {
    var imports = new ArrayList<String>();
    for (String module : Section.page("pom.xml").all("<module>(?!bom<|it<)(.*?)</module>")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src/main/java"))) {
        for (Path file : files.filter(path -> path.endsWith("package-info.java")).toList()) {
          String text = Files.readString(file);
          if (!text.contains("* Internal")) {
            imports.addAll(new Section(text).all("^package (.*?);"));
          }
        }
      }
    }
    return imports.stream().map(name -> name + ".*").toList();
  }
}
