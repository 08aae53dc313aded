package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.rule.Condition;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.PathPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses conditions such as {@code POST /login} and {@code header:X-Internal=${TOKEN}}. */
final class ConditionParser {
  private ConditionParser() {}

  static Condition[] parse(Setting setting, Resources resources) {
    var conditions = new ArrayList<Condition>();
    UnsupportedSyntax.checkMethodLists(setting.rawList());
    for (String item : setting.rawList()) {
      // A placeholder that is a whole item may hold a list of conditions, so it is expanded now.
      // One within a condition is expanded term by term, so that it cannot add a term.
      boolean isLiteral = !item.matches("\\$\\{[^}]*+}");
      for (String text : isLiteral ? List.of(item) : Setting.expandList(item)) {
        if (text.equalsIgnoreCase("none")) {
          require(setting.rawList().size() == 1, "none stands alone");
        } else {
          conditions.add(condition(text, isLiteral, resources));
        }
      }
    }
    return conditions.toArray(Condition[]::new);
  }

  /** {@code isLiteral} is false for text that came out of a placeholder. */
  private static Condition condition(String text, boolean isLiteral, Resources resources) {
    Condition all = Condition.always();
    List<String> words = terms(isLiteral ? Tokenizer.normalize(text) : text);
    // Checked before any is parsed, or "a != b" would get a misleading error about "a".
    words.forEach(word -> checkSyntax(isLiteral ? Placeholders.mask(word) : word, isLiteral));
    for (String word : words) {
      String term = isLiteral ? Placeholders.expand(word) : word;
      forbid(
          !term.equals(word)
              && !word.split("\\$\\{", 2)[0].contains("=")
              && !term.matches("[^ ,]+"),
          "a placeholder within a condition must give one term, not none or a list");
      if (!isPath(unquoted(term))) {
        UnsupportedSyntax.checkOperator(term); // again, as a placeholder may have brought one
      }
      all = all.and(term(term, resources));
    }
    return all;
  }

  /** Splits at spaces, but not those around an = or after a source's colon. */
  private static List<String> terms(String text) {
    var terms = new ArrayList<String>();
    for (String word : Tokenizer.split(text, ' ')) {
      int last = terms.size() - 1;
      if (last >= 0 && (word.startsWith("=") || terms.get(last).matches("\\w+:|\\w[^=]*="))) {
        terms.set(last, terms.get(last) + word);
      } else {
        terms.add(word);
      }
    }
    return terms;
  }

  /** A value or a path that is quoted or comes from a placeholder is not checked for patterns. */
  private static void checkSyntax(String term, boolean isLiteral) {
    if (isPath(term)) {
      if (isLiteral) {
        PathPattern.checkSyntax(term);
      }
    } else if (!isQuoted(term)) {
      UnsupportedSyntax.checkOperator(term);
      String[] sides = term.split("=", 2);
      if (sides.length == 2 && !isQuoted(sides[1]) && (isLiteral || sides[1].equals("*"))) {
        UnsupportedSyntax.checkValue(sides[0], sides[1]);
      }
    }
  }

  private static boolean isPath(String term) {
    return term.startsWith("/") || term.startsWith("*.");
  }

  private static boolean isQuoted(String text) {
    return text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"");
  }

  private static String unquoted(String text) {
    return isQuoted(text) ? text.substring(1, text.length() - 1) : text;
  }

  private static Condition term(String text, Resources resources) {
    if (isPath(unquoted(text))) {
      return CompiledCondition.ofPath(isQuoted(text) ? unquoted(text).replace("/:", "/%3A") : text);
    }
    int equals = text.indexOf('=');
    if (equals >= 0) {
      return comparison(text.substring(0, equals), text.substring(equals + 1), resources);
    }
    if (CompiledCondition.METHODS.contains(text.toUpperCase(Locale.ROOT))) {
      return Condition.method(text);
    }
    throw InvalidValueException.suggesting(
        "a term is a method, a path that begins with /, or source=value; a value with spaces goes in double quotes",
        guess(text));
  }

  private static @Nullable String guess(String term) {
    String method = Spelling.closest(term, CompiledCondition.METHODS);
    if (method != null) {
      return method;
    }
    if (term.matches("[\\d.]{7,}(/\\d+)?")) {
      return "ip=" + term;
    }
    // Anything else might be the rest of a secret with a space in it.
    return term.matches("\\*+|[a-z]{1,15}|[\\w-]+/[\\w/*{}.-]*") ? "/" + term : null;
  }

  private static Condition comparison(String source, String written, Resources resources) {
    String value = unquoted(written);
    forbid(value.isEmpty(), "a value must follow the =");
    return switch (source.toLowerCase(Locale.ROOT)) {
      case "role" -> Condition.role(value);
      case "ip" -> Condition.ip(Tokenizer.split(value, ',').toArray(String[]::new));
      default -> Condition.is(SourceParser.parse(source, resources), value);
    };
  }
}
