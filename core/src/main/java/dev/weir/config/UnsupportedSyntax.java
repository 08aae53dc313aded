package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.rule.internal.CompiledCondition;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses the operators and patterns of other tools in a condition. Taken literally, they would
 * deploy and match nothing.
 */
final class UnsupportedSyntax {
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

  /** Sources whose values have a stricter check elsewhere. */
  private static final Set<String> CHECKED_SOURCES = Set.of("ip", "host", "route");

  private UnsupportedSyntax() {}

  /**
   * In {@code GET,POST /login}, the {@code GET} would be a condition of its own, for every path.
   * Only {@code OPTIONS} is often meant that way, for preflights.
   */
  static void checkMethodLists(List<String> conditions) {
    for (int i = 1; i < conditions.size(); i++) {
      String method = conditions.get(i - 1).toUpperCase(Locale.ROOT);
      String[] next = conditions.get(i).split(" +", 2);
      if (CompiledCondition.METHODS.contains(method)
          && !method.equals("OPTIONS")
          && next.length == 2
          && CompiledCondition.METHODS.contains(next[0].toUpperCase(Locale.ROOT))) {
        throw new IllegalArgumentException(
            "a comma ends a condition, so %s would stand for every path. Give each method its path, as GET /login, POST /login; or write %1$s /* if that is meant"
                .formatted(method));
      }
    }
  }

  /** Checks what stands before the = of a term that is no path, or all of one without an =. */
  static void checkOperator(String term) {
    int equals = term.indexOf('=');
    String source = equals < 0 ? term : term.substring(0, equals);
    forbid(
        source.startsWith("!") || source.endsWith("!") || source.equalsIgnoreCase("not"),
        NO_NEGATION);
    forbid(equals < 0 ? OPERATOR.matcher(term).find() : source.matches(".*[~<>^|$*]"), NO_PATTERNS);
    forbid(
        equals >= 0 && source.contains("*"),
        "a source has one whole name, with no wildcards; write a condition for each");
  }

  /** Checks a value that is not quoted. */
  static void checkValue(String source, String value) {
    String name = source.toLowerCase(Locale.ROOT);
    if (CHECKED_SOURCES.contains(name)) {
      return;
    }
    forbid(value.startsWith("!"), NO_NEGATION);
    forbid(value.matches("['`‘’‚“”„].*"), "a value goes in straight double quotes, or in none");
    forbid(
        name.startsWith("query:") && value.matches(".*&[\\w-]+=.*"),
        "each parameter is a term of its own, as query:a=1 query:b=2. A value that is meant as it stands goes in double quotes");
    // Of any other source, /text/ is more likely a path.
    boolean isBetweenSlashes = name.equals("header:user-agent") && value.matches("/[^/]+/");
    forbid(isBetweenSlashes || PATTERN.matcher(value).find(), NO_PATTERNS);
  }
}
