package dev.weir.address;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An IP address as 128 bits. IPv4 addresses are held in their mapped form. */
public record Address(long high, long low) {
  private static final long MAPPED = 0xffffL << 32;
  private static final long NAT64 = 0x0064_ff9bL << 32;

  /**
   * Reads an address as containers and proxies write it: with or without brackets, a port or a
   * zone. Anything else, a host name too, gives null; nothing is looked up.
   */
  public static @Nullable Address parse(String text) {
    return AddressParser.parse(text, 0, text.length());
  }

  static Address ofV4(long bits) {
    return new Address(0, MAPPED | bits);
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
