package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;

/** Splits a value into items or terms. */
final class Tokenizer {
  private Tokenizer() {}

  /** The parts between separators that are outside {@code ${...}} and a quoted value or path. */
  static List<String> split(String text, char separator) {
    var parts = new ArrayList<String>();
    int start = 0;
    for (int at = 0; at <= text.length(); at++) {
      if (at == text.length() || text.charAt(at) == separator) {
        parts.add(text.substring(start, at).strip());
        start = at + 1;
      } else if (text.startsWith("${", at)) {
        at = closing(text, '}', at + 2);
      } else if (text.charAt(at) == '"' && (followsEquals(text, at) || opensPath(text, at))) {
        at = closing(text, '"', at + 1);
      }
    }
    parts.removeIf(String::isEmpty);
    return parts;
  }

  /** Composes accents and drops invisible spaces, so that pasted text equals a request's. */
  static String normalize(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFC).replaceAll("[\u200b\ufeff]", "");
  }

  private static boolean followsEquals(String text, int at) {
    return text.startsWith("=", at - 1) || text.startsWith("= ", at - 2);
  }

  private static boolean opensPath(String text, int at) {
    return text.startsWith("/", at + 1) && (at == 0 || " ,".indexOf(text.charAt(at - 1)) >= 0);
  }

  private static int closing(String text, char closer, int from) {
    int at = text.indexOf(closer, from);
    forbid(at < 0, "a closing " + closer + " is missing");
    return at;
  }
}
