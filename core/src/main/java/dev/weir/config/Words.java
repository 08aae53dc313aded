package dev.weir.config;

import java.util.ArrayList;
import java.util.List;

/** Splits a value into items or terms. */
final class Words {
  private Words() {}

  /** The parts between separators that are outside {@code ${...}} and {@code ="..."}. */
  static List<String> split(String text, char separator) {
    var parts = new ArrayList<String>();
    int start = 0;
    for (int at = 0; at <= text.length(); at++) {
      if (at == text.length() || text.charAt(at) == separator) {
        parts.add(text.substring(start, at).strip());
        start = at + 1;
      } else if (text.startsWith("${", at)) {
        at = closing(text, '}', at + 2);
      } else if (text.charAt(at) == '"' && followsEquals(text, at)) {
        at = closing(text, '"', at + 1);
      }
    }
    parts.removeIf(String::isEmpty);
    return parts;
  }

  private static boolean followsEquals(String text, int at) {
    return text.startsWith("=", at - 1) || text.startsWith("= ", at - 2);
  }

  private static int closing(String text, char closer, int from) {
    int at = text.indexOf(closer, from);
    if (at < 0) {
      throw new IllegalArgumentException("a closing " + closer + " is missing");
    }
    return at;
  }
}
