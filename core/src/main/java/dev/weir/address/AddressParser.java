package dev.weir.address;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Reads an address from a part of a text, without copying it. By hand, since InetAddress is slow,
 * and would ask DNS about text that is no address.
 */
final class AddressParser {
  private static final int LONGEST = 80;
  private static final int GROUPS = 8;

  private final String text;
  private final int end;
  private int at;

  /** The groups so far, each shifted in from the right. */
  private long high;

  private long low;

  private AddressParser(String text, int start, int end) {
    this.text = text;
    this.at = start;
    this.end = end;
  }

  static @Nullable Address parse(String text, int start, int end) {
    if (start == end || end - start > LONGEST) {
      return null;
    }
    if (text.charAt(start) == '[') {
      int close = find(text, ']', start, end);
      return close == end ? null : new AddressParser(text, start + 1, close).v6();
    }
    int colon = find(text, ':', start, end);
    if (colon < end && find(text, ':', colon + 1, end) < end) {
      return new AddressParser(text, start, end).v6();
    }
    long bits = v4(text, start, colon);
    return bits < 0 ? null : Address.ofV4(bits);
  }

  /** The rest of the text as an IPv4 address, if {@link Address#client} writes it just so. */
  static @Nullable Address canonicalV4(String text, int start) {
    long bits = v4(text, start, text.length());
    int length = "0.0.0.0".length();
    for (int shift = 0; shift < 32; shift += 8) {
      long octet = bits >> shift & 255;
      length += (octet >= 10 ? 1 : 0) + (octet >= 100 ? 1 : 0);
    }
    return bits >= 0 && length == text.length() - start ? Address.ofV4(bits) : null;
  }

  /** Returns {@code end} if there is none. */
  private static int find(String text, char c, int start, int end) {
    int at = start;
    while (at < end && text.charAt(at) != c) {
      at++;
    }
    return at;
  }

  /** Four numbers with dots between them; -1 for anything else. */
  private static long v4(String text, int start, int end) {
    long bits = 0;
    int dots = 0;
    int digits = 0;
    int octet = 0;
    for (int at = start; at < end; at++) {
      char c = text.charAt(at);
      if (c >= '0' && c <= '9' && ++digits <= 3) {
        octet = octet * 10 + c - '0';
      } else if (c == '.' && digits > 0 && octet <= 255) {
        bits = bits << 8 | octet;
        dots++;
        digits = 0;
        octet = 0;
      } else {
        return -1;
      }
    }
    return dots == 3 && digits > 0 && octet <= 255 ? bits << 8 | octet : -1;
  }

  private @Nullable Address v6() {
    int before = groups();
    if (isAtEnd()) {
      return before == GROUPS ? new Address(high, low) : null;
    }
    if (before < 0 || !skip(':') || !skip(':')) {
      return null;
    }
    for (int zeros = before; zeros < GROUPS; zeros++) {
      shiftIn(0);
    }
    var rest = new AddressParser(text, at, end);
    int after = rest.groups();
    return after >= 0 && before + after < GROUPS && rest.isAtEnd()
        ? new Address(high | rest.high, low | rest.low)
        : null;
  }

  /**
   * Reads up to a {@code ::} or the end, and returns how many groups there were; -1 for a bad one.
   */
  private int groups() {
    for (int count = 0; ; count++) {
      int start = at;
      int group = 0;
      for (; at < end && at - start < 4 && HexFormat.isHexDigit(text.charAt(at)); at++) {
        group = group << 4 | HexFormat.fromHexDigit(text.charAt(at));
      }
      if (at == start) {
        return count == 0 ? 0 : -1;
      }
      if (is('.', at)) {
        at = find(text, '%', start, end);
        long bits = v4(text, start, at);
        shiftIn(bits >> 16);
        shiftIn(bits & 0xffff);
        return bits < 0 ? -1 : count + 2;
      }
      shiftIn(group);
      if (is(':', at + 1) || !skip(':')) {
        return count + 1;
      }
    }
  }

  private void shiftIn(long group) {
    high = high << 16 | low >>> 48;
    low = low << 16 | group;
  }

  /** At the end, or at a zone. */
  private boolean isAtEnd() {
    return at == end || is('%', at);
  }

  private boolean is(char c, int index) {
    return index < end && text.charAt(index) == c;
  }

  private boolean skip(char c) {
    boolean isThere = is(c, at);
    at += isThere ? 1 : 0;
    return isThere;
  }
}
