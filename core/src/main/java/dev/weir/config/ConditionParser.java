package dev.weir.config;

import dev.weir.rule.Condition;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.PathPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads conditions such as {@code POST /login} and {@code header:X-Internal=${TOKEN}}. */
final class ConditionParser {
  private ConditionParser() {}

  static Condition[] parse(Setting setting, Resources resources) {
    var conditions = new ArrayList<Condition>();
    UnsupportedSyntax.checkMethodLists(setting.rawList());
    for (String item : setting.rawList()) {
      // Alone, a placeholder may hold a list. Within a condition, it never adds a term.
      boolean expandsLate = !item.matches("\\$\\{[^}]*+}");
      for (String text : expandsLate ? List.of(item) : Setting.expandList(item)) {
        if (!text.equalsIgnoreCase("none")) {
          conditions.add(condition(text, expandsLate, resources));
        } else if (setting.rawList().size() > 1) {
          throw new IllegalArgumentException("none stands alone");
        }
      }
    }
    return conditions.toArray(Condition[]::new);
  }

  private static Condition condition(String text, boolean expands, Resources resources) {
    Condition all = Condition.always();
    List<String> words = terms(expands ? Tokenizer.asTyped(text) : text);
    // All first, since what stands before a foreign operator has a misleading error of its own.
    words.forEach(word -> checkSyntax(expands ? Placeholders.mask(word) : word, expands));
    for (String word : words) {
      String term = expands ? Placeholders.expand(word) : word;
      if (!term.equals(word)
          && !word.split("\\$\\{", 2)[0].contains("=")
          && !term.matches("[^ ,]+")) {
        throw new IllegalArgumentException(
            "a placeholder within a condition must give one term, not none or a list");
      }
      if (!isPath(unquoted(term))) {
        UnsupportedSyntax.checkOperator(term); // which a placeholder may have brought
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

  /** A value or a path that is quoted or comes from a placeholder is meant as it stands. */
  private static void checkSyntax(String term, boolean isWritten) {
    if (isPath(term)) {
      if (isWritten) {
        PathPattern.checkSyntax(term);
      }
    } else if (!isQuoted(term)) {
      UnsupportedSyntax.checkOperator(term);
      String[] sides = term.split("=", 2);
      if (sides.length == 2 && !isQuoted(sides[1]) && (isWritten || sides[1].equals("*"))) {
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
      return Condition.pathAsWritten(isQuoted(text) ? unquoted(text).replace("/:", "/%3A") : text);
    }
    int equals = text.indexOf('=');
    if (equals >= 0) {
      return comparison(text.substring(0, equals), text.substring(equals + 1), resources);
    }
    if (Condition.METHODS.contains(text.toUpperCase(Locale.ROOT))) {
      return Condition.method(text);
    }
    throw InvalidValueException.meaning(
        "a term is a method, a path that begins with /, or source=value; a value with spaces goes in double quotes",
        guess(text));
  }

  private static @Nullable String guess(String term) {
    String method = Spelling.closest(term, Condition.METHODS);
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
    if (value.isEmpty()) {
      throw new IllegalArgumentException("a value must follow the =");
    }
    return switch (source.toLowerCase(Locale.ROOT)) {
      case "role" -> Condition.role(value);
      case "ip" -> Condition.ip(Tokenizer.split(value, ',').toArray(String[]::new));
      default -> Condition.is(SourceParser.parse(source, resources), value);
    };
  }
}
