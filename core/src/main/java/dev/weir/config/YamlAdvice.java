package dev.weir.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Turns the YAML parser's errors for the usual mistakes into advice. */
final class YamlAdvice {
  private static final Pattern STAR =
      Pattern.compile("(?:^|[\\s\\[,])(\\*(?:\\.[\\w.]+|\\*?(?=[\\s,\\]]|$)))");
  private static final Pattern BRACES =
      Pattern.compile("[\\[,] *+([\\w /*$-]*+\\{[\\w.-]*+}[\\w/*{}.-]*+)");
  private static final Pattern SPACED = Pattern.compile(": +(\\w+): +([\\w./-]+) *$");

  private YamlAdvice() {}

  static String on(MarkedYamlEngineException error, String line) {
    Matcher star = STAR.matcher(line);
    if (star.find()) {
      return "YAML needs quotes around a value that begins with *: write \"" + star.group(1) + '"';
    }
    if (line.contains("[") && line.contains("{")) {
      Matcher braces = BRACES.matcher(line);
      return "YAML needs quotes around a value with braces inside [...]"
          + (braces.find() ? ": write \"" + braces.group(1) + '"' : "");
    }
    if (line.matches(" *\t.*")) {
      return "YAML is indented with spaces, and this line has a tab";
    }
    Matcher spaced = SPACED.matcher(line);
    if (spaced.find()) {
      return "YAML takes a colon and a space for a new key: write %s:%s"
          .formatted(spaced.group(1), spaced.group(2));
    }
    if (error.getProblem().contains("another document")) {
      return "a rules file holds one YAML document; remove the ---";
    }
    // The problem quotes an alias or a broken escape, either of which may be a password.
    return "this is not YAML ("
        + error.getProblem().replaceFirst("(?s)(?<=alias|hexadecimal numbers).*", "")
        + "); check the indentation and the colons here and on the line above";
  }
}
