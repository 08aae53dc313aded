package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.address.Address;
import dev.weir.address.AddressRange;
import dev.weir.address.Proxies;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Pattern;

/** Addresses, ranges and forwarding headers. */
final class Addresses {
  private static final Pattern BARE = Pattern.compile("[\\p{XDigit}:.]{1,45}");

  /** The JDK takes any number of leading zeros. */
  private static final Pattern PADDED = Pattern.compile("\\p{XDigit}{5}|\\d{4}\\.|\\.\\d{4}");

  private static final Proxies LIST =
      new Proxies(AddressRange.parse("private"), "X-Forwarded-For", 64);
  private static final Proxies FORWARDED =
      new Proxies(AddressRange.parse("private"), "Forwarded", 64);

  private Addresses() {}

  /**
   * Weir reads a literal as the JDK does, and a range holds the address that it is written with.
   */
  static void literals(byte[] input) {
    String text = new String(input, ISO_8859_1);
    Address address = Address.parse(text);
    long colons = text.chars().filter(c -> c == ':').count();
    if ((colons > 1 || (colons == 0 && text.contains(".")))
        && BARE.matcher(text).matches()
        && !PADDED.matcher(text).find()) {
      assertThat(address == null ? null : address.toString())
          .as(text)
          .isEqualTo(byTheJdk(colons == 0 ? "::ffff:" + text : text));
    }
    if (address != null) {
      assertThat(Address.parse(address.toString())).isEqualTo(address);
    }
    List<AddressRange> ranges;
    try {
      ranges = AddressRange.parse(text);
    } catch (IllegalArgumentException e) {
      assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
      return;
    }
    if (ranges.size() == 1) {
      assertThat(AddressRange.anyContains(ranges, Address.parse(text.split("/", 2)[0]))).isTrue();
    }
  }

  /** In brackets it is a literal or an error, and never a name to look up. */
  private static String byTheJdk(String ipv6) {
    try {
      return InetAddress.getAllByName("[" + ipv6 + "]")[0].getHostAddress();
    } catch (UnknownHostException e) {
      return null;
    }
  }

  /** Nothing that a caller writes changes who it is, with a proxy before it or without. */
  static void forwarding(byte[] input) {
    String forged = new String(input, ISO_8859_1);
    check(LIST, "X-Forwarded-For", forged, "203.0.113.7, 10.0.0.2");
    check(FORWARDED, "Forwarded", forged, "for=\"203.0.113.7:80\";proto=https, for=10.0.0.2");
  }

  private static void check(Proxies proxies, String header, String forged, String added) {
    var appended = get("/").from("10.0.0.1").with(header, forged + ", " + added);
    var ownLine = get("/").from("10.0.0.1").with(header, forged).with(header, added);
    var direct = get("/").from("203.0.113.7").with(header, forged);
    assertThat(List.of(appended, ownLine, direct)).map(proxies::client).containsOnly("203.0.113.7");
    assertThat(proxies.client(get("/").from("10.0.0.1").with(header, forged)))
        .matches("[\\p{XDigit}.:]{3,33}");
  }
}
