package dev.weir.address;

import java.util.List;
import java.util.stream.Stream;

/** The addresses that begin with the same bits. */
public record AddressRange(Address network, int bits) {
  private static final List<AddressRange> PRIVATE =
      Stream.of(
              "127.0.0.0/8",
              "10.0.0.0/8",
              "172.16.0.0/12",
              "192.168.0.0/16",
              "169.254.0.0/16",
              "100.64.0.0/10",
              "::1",
              "fc00::/7",
              "fe80::/10")
          .map(AddressRange::parseOne)
          .toList();

  /** Reads an address, a range such as {@code 10.0.0.0/8}, or the word {@code private}. */
  public static List<AddressRange> parse(String text) {
    return text.equalsIgnoreCase("private") ? PRIVATE : List.of(parseOne(text));
  }

  private static AddressRange parseOne(String text) {
    String[] parts = text.split("/", 2);
    Address address = Address.parse(parts[0]);
    if (address == null || parts[0].matches("[^:]*:[^:]*|.*].+")) {
      throw new IllegalArgumentException(
          "expected an address without a port, a range such as 10.0.0.0/8, or private");
    }
    int width = parts[0].contains(":") ? 128 : 32;
    int length = width;
    if (parts.length == 2) {
      if (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > width) {
        throw new IllegalArgumentException("after the / comes a prefix length from 0 to " + width);
      }
      length = Integer.parseInt(parts[1]);
    }
    int bits = 128 - width + length;
    return new AddressRange(address.prefix(bits), bits);
  }

  /** Whether any of the ranges holds the address. */
  public static boolean anyContains(List<AddressRange> ranges, Address address) {
    for (int i = 0; i < ranges.size(); i++) {
      AddressRange range = ranges.get(i);
      Address prefix = address.prefix(range.bits);
      if (prefix.high() == range.network.high() && prefix.low() == range.network.low()) {
        return true;
      }
    }
    return false;
  }
}
