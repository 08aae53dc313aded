package dev.weir.address;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hops of a forwarding header, nearest first. It reads from the right, because proxies append:
 * whatever a caller wrote on the left, an open quote included, cannot change what they added.
 */
final class HopReader {
  private final List<String> lines;
  private final boolean hasParameters;
  private int line;
  private String text = "";

  /** What is left of the line lies before this. */
  private int rest;

  /** {@code hasParameters} is for the syntax of {@code Forwarded}: {@code for=...;by=...}. */
  HopReader(List<String> lines, boolean hasParameters) {
    this.lines = lines;
    this.hasParameters = hasParameters;
    this.line = lines.size();
  }

  /** The next hop; null at the end, or where the hop is no address. */
  @Nullable Address next() {
    while (rest > 0 || line > 0) {
      if (rest <= 0) {
        text = lines.get(--line);
        rest = text.length();
      }
      int end = rest;
      rest = lastOutsideQuotes(',', 0, end);
      int start = skipBlanks(rest + 1, end);
      if (start < end) {
        return hasParameters ? forParameter(start, end) : address(start, end);
      }
    }
    return null;
  }

  private @Nullable Address forParameter(int first, int last) {
    for (int end = last; end > first; ) {
      int semicolon = lastOutsideQuotes(';', first, end);
      int start = skipBlanks(semicolon + 1, end);
      if (text.regionMatches(true, start, "for=", 0, 4)) {
        return address(start + 4, end);
      }
      end = semicolon;
    }
    return null;
  }

  private @Nullable Address address(int start, int last) {
    int end = last;
    while (end > start && text.charAt(end - 1) <= ' ') {
      end--;
    }
    boolean isQuoted = end - start >= 2 && text.charAt(start) == '"' && text.charAt(end - 1) == '"';
    return isQuoted
        ? AddressParser.parse(text, start + 1, end - 1)
        : AddressParser.parse(text, start, end);
  }

  /** Returns {@code start - 1} if there is none. */
  private int lastOutsideQuotes(char separator, int start, int end) {
    boolean quoted = false;
    for (int i = end - 1; i >= start; i--) {
      char c = text.charAt(i);
      if (c == '"' && !(quoted && i > start && text.charAt(i - 1) == '\\')) {
        quoted = !quoted;
      } else if (c == separator && !quoted) {
        return i;
      }
    }
    return start - 1;
  }

  private int skipBlanks(int from, int end) {
    int start = from;
    while (start < end && text.charAt(start) <= ' ') {
      start++;
    }
    return start;
  }
}
