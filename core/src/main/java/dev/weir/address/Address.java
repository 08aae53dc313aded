package dev.weir.address;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An IP address as 128 bits. IPv4 addresses are held in their mapped form. */
public record Address(long high, long low) {
  private static final long MAPPED = 0xffffL << 32;
  private static final long NAT64 = 0x0064_ff9bL << 32;
  private static final int LONGEST_TEXT = 80;

  /**
   * Reads an address as containers and proxies write it: with or without brackets, a port or a
   * zone. Anything else, a host name too, gives null; nothing is looked up.
   */
  public static @Nullable Address parse(String text) {
    if (text.length() > LONGEST_TEXT) {
      return null;
    }
    if (text.startsWith("[")) {
      int close = text.indexOf(']');
      return close < 0 ? null : parseV6(text.substring(1, close));
    }
    int colon = text.indexOf(':');
    if (colon < 0) {
      return parseV4(text, text.length());
    }
    return text.indexOf(':', colon + 1) < 0 ? parseV4(text, colon) : parseV6(text);
  }

  // By hand, since InetAddress is slow, and would ask DNS about text that is no address.
  private static @Nullable Address parseV4(String text, int end) {
    long bits = 0;
    int at = 0;
    for (int octets = 0; octets < 4; octets++) {
      if (octets > 0 && (at == end || text.charAt(at++) != '.')) {
        return null;
      }
      int start = at;
      int octet = 0;
      while (at < end && at - start < 3 && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
        octet = octet * 10 + text.charAt(at++) - '0';
      }
      if (at == start || octet > 255) {
        return null;
      }
      bits = bits << 8 | octet;
    }
    return at == end ? new Address(0, MAPPED | bits) : null;
  }

  private static @Nullable Address parseV6(String text) {
    int zone = text.indexOf('%');
    int end = zone < 0 ? text.length() : zone;
    int[] groups = new int[8];
    int count = 0;
    int gap = text.startsWith("::") ? 0 : -1;
    for (int at = gap == 0 ? 2 : 0; at < end; ) {
      int start = at;
      int group = 0;
      while (at < end && at - start < 4 && HexFormat.isHexDigit(text.charAt(at))) {
        group = group << 4 | HexFormat.fromHexDigit(text.charAt(at++));
      }
      Address v4 =
          at < end && text.charAt(at) == '.' ? parseV4(text.substring(start), end - start) : null;
      if (v4 != null && count <= 6) {
        groups[count++] = (int) (v4.low >> 16) & 0xffff;
        groups[count++] = (int) v4.low & 0xffff;
        break;
      }
      if (at == start || count == 8 || (at < end && (text.charAt(at++) != ':' || at == end))) {
        return null;
      }
      groups[count++] = group;
      if (gap < 0 && at < end && text.charAt(at) == ':') {
        gap = count;
        at++;
      }
    }
    return (gap < 0) == (count == 8) ? join(groups, count, gap) : null;
  }

  /** The groups from {@code gap} on belong at the end, with zeros before them. */
  private static Address join(int[] groups, int count, int gap) {
    long[] halves = new long[2];
    for (int i = 0; i < count; i++) {
      int place = gap >= 0 && i >= gap ? i + 8 - count : i;
      halves[place / 4] |= (long) groups[i] << (48 - 16 * (place % 4));
    }
    return new Address(halves[0], halves[1]);
  }

  /** The first {@code bits} of the 128, and zeros after them. */
  Address prefix(int bits) {
    return new Address(high & mask(bits), low & mask(bits - 64));
  }

  private static long mask(int bits) {
    return bits <= 0 ? 0 : bits >= 64 ? -1L : -1L << (64 - bits);
  }

  @Override
  public String toString() {
    byte[] bytes = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
    try {
      return InetAddress.getByAddress(bytes).getHostAddress();
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are an address", e);
    }
  }

  /** One text for all addresses that are one client. */
  String client(int ipv6Prefix) {
    // Behind NAT64 the whole IPv4 internet shares one IPv6 prefix.
    if ((high == 0 && low >>> 32 == 0xffff) || (high == NAT64 && low >>> 32 == 0)) {
      return (low >> 24 & 255)
          + "."
          + (low >> 16 & 255)
          + "."
          + (low >> 8 & 255)
          + "."
          + (low & 255);
    }
    Address network = prefix(ipv6Prefix);
    return Long.toHexString(network.high) + ":" + Long.toHexString(network.low);
  }
}
