package dev.weir.address;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AddressTest {
  @Test
  void readsIpv6AsTheJdkDoes() {
    var random = new Random(1);
    String[] pieces = {
      "0:", "1:", "ffff:", "aB8:", "2001:db8:", "1:2:3:", ":", "::", "7", "c0", "12345:", "10.0.0.7"
    };
    int addresses = 0;
    for (int i = 0; i < 100_000; i++) {
      var text = new StringBuilder();
      random
          .ints(1 + random.nextInt(7), 0, pieces.length)
          .forEach(piece -> text.append(pieces[piece]));
      // The JDK also takes more digits than a group or an octet has, if they are leading zeros.
      if (text.indexOf(":") >= 0 && !text.toString().matches(".*(\\w{5}|\\.\\d{4}|\\d{4}\\.).*")) {
        Address expected = byTheJdk("[" + text + "]");
        assertThat(Address.parse("[" + text + "]")).as("%s", text).isEqualTo(expected);
        addresses += expected == null ? 0 : 1;
      }
    }
    assertThat(addresses).isGreaterThan(5000);
    assertThat(Address.parse("::12345")).isNull();
  }

  /** In brackets, text is a literal or an error, and is never looked up. */
  private static Address byTheJdk(String literal) {
    try {
      var bytes = ByteBuffer.wrap(InetAddress.getAllByName(literal)[0].getAddress());
      return bytes.remaining() == 4
          ? new Address(0, 0xffffL << 32 | Integer.toUnsignedLong(bytes.getInt()))
          : new Address(bytes.getLong(), bytes.getLong());
    } catch (UnknownHostException e) {
      return null;
    }
  }
}
