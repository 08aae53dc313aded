package dev.weir.config;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses the operators and patterns of other tools in a condition. Taken letter by letter, they
 * would deploy and match nothing.
 */
final class ForeignSyntax {
  private static final String NO_PATTERNS =
      "the only comparison is source=value, with no wildcards, and a path has only * and {name}, as /api/*."
          + " For one of several, write a condition for each with a comma between them."
          + " A value that is meant as it stands goes in double quotes, as header:Accept=\"*/*\"";
  private static final String NO_NEGATION =
      "there is no ! or !=; put what must hold under match, and what must not under except."
          + " A value that begins with ! goes in double quotes";

  private static final Pattern OPERATOR =
      Pattern.compile("(?i)[~<>^|]|^(contains|matches|like|in|(starts|ends)-?with)$");

  /** Leaves alone what tokens, versions, media types, URLs and account names usually hold. */
  private static final Pattern PATTERN =
      Pattern.compile(
          String.join(
              "|",
              "[*{}]|\\.\\+",
              "^[~<>=^(]|\\$$",
              "^[^/]*\\?|\\?(?!\\w)", // but not a URL's query
              "\\|(?!(\\d{6,}|(?=\\w*\\d)\\w{12,})$)", // but not provider|id
              "\\\\([dwsbDWS](?!\\w)|(?![\\p{L}\\d]))", // but not DOMAIN\name
              "\\[(?![\\p{XDigit}.]*+:[\\p{XDigit}:.]*+])", // but not an IPv6 address
              "^%(?!\\p{XDigit}{2})|\\p{L}%$", // SQL's
              "^/[^/]+/i$|^(regexp?|glob):"));

  /** Their values have a form of their own, with errors to match. */
  private static final Set<String> CHECKED_SOURCES = Set.of("ip", "host", "route");

  private ForeignSyntax() {}

  /** Checks what stands before the = of a term that is no path, or all of one without an =. */
  static void checkOperator(String term) {
    int equals = term.indexOf('=');
    String source = equals < 0 ? term : term.substring(0, equals);
    if (source.startsWith("!") || source.endsWith("!") || source.equalsIgnoreCase("not")) {
      throw new IllegalArgumentException(NO_NEGATION);
    }
    if (equals < 0 ? OPERATOR.matcher(term).find() : source.matches(".*[~<>^|$*]")) {
      throw new IllegalArgumentException(NO_PATTERNS);
    }
    if (equals >= 0 && source.contains("*")) {
      throw new IllegalArgumentException(
          "a source has one whole name, with no wildcards; write a condition for each");
    }
  }

  /** Checks a value that is not quoted. */
  static void checkValue(String source, String value) {
    String name = source.toLowerCase(Locale.ROOT);
    if (CHECKED_SOURCES.contains(name)) {
      return;
    }
    if (value.startsWith("!")) {
      throw new IllegalArgumentException(NO_NEGATION);
    }
    if (value.matches("['`‘’‚“”„].*")) {
      throw new IllegalArgumentException("a value goes in straight double quotes, or in none");
    }
    // Of any other source, /text/ is more likely a path.
    boolean isBetweenSlashes = name.equals("header:user-agent") && value.matches("/[^/]+/");
    if (isBetweenSlashes || PATTERN.matcher(value).find()) {
      throw new IllegalArgumentException(NO_PATTERNS);
    }
  }
}
