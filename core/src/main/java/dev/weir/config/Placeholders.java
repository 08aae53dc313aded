package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands {@code ${NAME:-default}} from system properties and the environment. */
public final class Placeholders {
  private static final Pattern ANY = Pattern.compile("\\$\\{([^}]*+)(}?)");
  private static final Pattern WELL_FORMED = Pattern.compile("([\\w.-]+)(?::-([^{]*))?");

  private Placeholders() {}

  public static String expand(String text) {
    return ANY.matcher(text).replaceAll(found -> Matcher.quoteReplacement(value(found)));
  }

  /** Replaces each placeholder with a letter, so that the text around them can be checked. */
  static String mask(String text) {
    return ANY.matcher(text).replaceAll("x");
  }

  private static String value(MatchResult found) {
    Matcher parts = WELL_FORMED.matcher(found.group(1));
    forbid(
        found.group(2).isEmpty() || !parts.matches(),
        "a placeholder is written ${NAME} or ${NAME:-default}");
    String name = parts.group(1);
    for (String value : new String[] {System.getProperty(name), System.getenv(name)}) {
      if (value != null && !value.isBlank()) {
        return value.strip();
      }
    }
    forbid(
        parts.group(2) == null,
        name + " is unset or empty, both as a system property and in the environment");
    return parts.group(2);
  }
}
