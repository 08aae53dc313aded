package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, or the text under one of its headings. */
public record Section(String text) {
  public static final Path ROOT = Path.of("../..");

  /** The page at this path from the project's root. */
  public static Section page(String path) throws IOException {
    return new Section(Files.readString(ROOT.resolve(path)).replace("\r", ""));
  }

  static Section recipe(String heading) throws IOException {
    return of("recipes.md", heading);
  }

  static Section of(String page, String heading) throws IOException {
    String regex = "^## " + Pattern.quote(heading) + "\n(.*?)(?=^## |\\z)";
    return new Section(only(page("docs/" + page).all(regex), heading));
  }

  /** The section's one fenced block in this language. */
  public String block(String language) {
    return only(blocks(language), language);
  }

  public List<String> blocks(String language) {
    return all("^```" + language + "\n(.*?)^```$");
  }

  /** The first group of each match. */
  public List<String> all(String regex) {
    return Pattern.compile(regex, Pattern.MULTILINE | Pattern.DOTALL)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static String only(List<String> found, String what) {
    assertThat(found).as(what).hasSize(1);
    return found.get(0);
  }
}
