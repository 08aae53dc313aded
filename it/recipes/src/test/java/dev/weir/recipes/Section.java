package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The text under one heading of a page in docs/. */
record Section(String text) {
  static Section recipe(String heading) throws IOException {
    return of("recipes.md", heading);
  }

  static Section of(String page, String heading) throws IOException {
    String text = Files.readString(Path.of("../../docs", page)).replace("\r", "");
    return new Section(only(text, "^## " + Pattern.quote(heading) + "\n(.*?)(?=^## |\\z)"));
  }

  /** The section's one fenced block in this language. */
  String block(String language) {
    return only(text, "^```" + language + "\n(.*?)^```$");
  }

  private static String only(String text, String regex) {
    List<String> found =
        Pattern.compile(regex, Pattern.MULTILINE | Pattern.DOTALL)
            .matcher(text)
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(found).as(regex).hasSize(1);
    return found.get(0);
  }
}
