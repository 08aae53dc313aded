package dev.weir.address;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hops of a forwarding header, nearest first. It reads from the right, because proxies append:
 * whatever a caller wrote on the left, an open quote included, cannot change what they added.
 */
final class Hops {
  private final List<String> lines;
  private final boolean hasParameters;
  private int line;
  private int end;

  /** {@code hasParameters} is for the syntax of {@code Forwarded}: {@code for=...;by=...}. */
  Hops(List<String> lines, boolean hasParameters) {
    this.lines = lines;
    this.hasParameters = hasParameters;
    this.line = lines.size();
  }

  /** The next hop; null at the end, or where the hop is no address. */
  @Nullable Address next() {
    String element = "";
    while (element.isEmpty()) {
      if (end <= 0) {
        if (line == 0) {
          return null;
        }
        end = lines.get(--line).length();
      }
      String text = lines.get(line);
      int comma = lastOutsideQuotes(text, ',', end);
      element = text.substring(comma + 1, end).trim();
      end = comma;
    }
    return Address.parse(unquote(hasParameters ? forParameter(element) : element));
  }

  private static String forParameter(String element) {
    for (int end = element.length(); end > 0; ) {
      int semicolon = lastOutsideQuotes(element, ';', end);
      String pair = element.substring(semicolon + 1, end).trim();
      if (pair.regionMatches(true, 0, "for=", 0, 4)) {
        return pair.substring(4);
      }
      end = semicolon;
    }
    return "";
  }

  private static int lastOutsideQuotes(String text, char separator, int end) {
    boolean quoted = false;
    for (int i = end - 1; i >= 0; i--) {
      char c = text.charAt(i);
      if (c == '"' && !(quoted && i > 0 && text.charAt(i - 1) == '\\')) {
        quoted = !quoted;
      } else if (c == separator && !quoted) {
        return i;
      }
    }
    return -1;
  }

  private static String unquote(String text) {
    boolean quoted = text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"");
    return quoted ? text.substring(1, text.length() - 1) : text;
  }
}
