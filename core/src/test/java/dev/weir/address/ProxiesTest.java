package dev.weir.address;

import static dev.weir.testing.FakeRequest.get;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  private static final String XFF = "X-Forwarded-For";
  private static final Proxies DIRECT = new Proxies(List.of(), XFF, 64);

  private static Proxies trusting(String header, String... ranges) {
    return new Proxies(
        Stream.of(ranges).flatMap(range -> AddressRange.parse(range).stream()).toList(),
        header,
        64);
  }

  private static String direct(String peer) {
    return DIRECT.client(get("/").from(peer));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          X-Forwarded-For | 203.0.113.7:5001                                | 203.0.113.7
          X-Forwarded-For | 6.6.6.6, 203.0.113.7, 10.0.0.2                  | 203.0.113.7
          X-Forwarded-For | ", 203.0.113.7,, 10.0.0.2,                      | 203.0.113.7
          X-Forwarded-For | 10.0.0.3, 10.0.0.2                              | 10.0.0.3
          X-Forwarded-For | 203.0.113.7, unknown, 10.0.0.2                  | 10.0.0.2
          X-Forwarded-For | localhost                                       | 10.0.0.1
          X-Forwarded-For | dead.beef                                       | 10.0.0.1
          X-Forwarded-For | 1.2.3                                           | 10.0.0.1
          X-Forwarded-For | 1.2.3.256                                       | 10.0.0.1
          X-Forwarded-For | 1.2.3.4.5                                       | 10.0.0.1
          X-Forwarded-For | 1:2:3                                           | 10.0.0.1
          X-Forwarded-For | 203.000.113.007                                 | 203.0.113.7
          X-Forwarded-For | ::ffff:203.0.113.7                              | 203.0.113.7
          X-Forwarded-For | 64:ff9b::cb00:7107                              | 203.0.113.7
          X-Forwarded-For | [2001:DB8::1]:443                               | 2001:db8::2
          X-Real-IP       | 203.0.113.7                                     | 203.0.113.7
          Forwarded       | for="2001:db8::808b"                            | 2001:db8::1
          Forwarded       | for="[2001:db8::808b]:4711";proto=https         | 2001:db8::1
          Forwarded       | for=6.6.6.6, proto=http;For=203.0.113.7;by=x    | 203.0.113.7
          Forwarded       | for="6.6.6.6, for=203.0.113.7                   | 203.0.113.7
          Forwarded       | for=203.0.113.7;host="a,for=6.6.6.6;b=\\"c"     | 203.0.113.7
          Forwarded       | for=unknown                                     | 10.0.0.1
          Forwarded       | for=_hidden, for=10.0.0.2                       | 10.0.0.2
          Forwarded       | for=6.6.6.6, proto=https                        | 10.0.0.1
          """)
  void findsTheFirstUntrustedHop(String header, String value, String client) {
    FakeRequest request = get("/").from("10.0.0.1").with(header, value);
    assertThat(trusting(header, "10.0.0.0/8").client(request)).isEqualTo(direct(client));
  }

  @Test
  void readsAllLinesOfOneHeaderAndNoOther() {
    FakeRequest request =
        get("/")
            .from("10.0.0.1")
            .with(XFF, "6.6.6.6")
            .with(XFF, "203.0.113.7")
            .with(XFF, "")
            .with(XFF, "10.0.0.2")
            .with("X-Real-IP", "7.7.7.7");
    assertThat(trusting(XFF, "private").client(request)).isEqualTo("203.0.113.7");
  }

  @ParameterizedTest
  @CsvSource({
    "[::1], ::1",
    "0:0:0:0:0:0:0:1, ::1",
    "fe80::1%6, fe80::/10",
    "[fe80::1%eth0], private",
    "::ffff:10.1.2.3, 10.0.0.0/8",
    "1.2.3.4, 0.0.0.0/0"
  })
  void knowsAProxyAsEitherContainerWritesIt(String peer, String trusted) {
    assertThat(trusting(XFF, trusted).client(get("/").from(peer).with(XFF, "2001:db8::1")))
        .isEqualTo(direct("2001:db8::1"));
  }

  @Test
  void ignoresAStrangersHeaderAndSaysSoOnce() {
    for (Proxies proxies : List.of(trusting(XFF), trusting(XFF, "10.0.0.0/8"))) {
      try (var logs = new Logs()) {
        for (int i = 0; i < 3; i++) {
          assertThat(proxies.client(get("/").from("11.0.0.1").with(XFF, "6.6.6." + i)))
              .isEqualTo("11.0.0.1");
        }
        assertThat(logs.lines()).singleElement().asString().contains("trusted-proxies", "11.0.0.1");
      }
    }
  }

  @Test
  void aClientIsAlwaysTheTextOfItsAddress() {
    var random = new Random(2);
    String[] octets = {"0", "00", "7", "07", "10", "010", "99", "100", "255", "256", ""};
    String[] before = {"", " ", "\t", ",", ", ", ",  ", "6.6.6.6,", "\", ", "\"", "x ", "for="};
    String[] after = {"", "", "", " ", ",", "\"", ":80", ".1", ", 10.0.0.2"};
    for (String header : List.of(XFF, "Forwarded")) {
      Proxies proxies = trusting(header, "10.0.0.0/8");
      for (int i = 0; i < 50_000; i++) {
        FakeRequest request = get("/").from("10.0.0.1");
        for (int lines = random.nextInt(3); lines > 0; lines--) {
          String hop =
              random.ints(4, 0, octets.length).mapToObj(n -> octets[n]).collect(joining("."));
          request =
              request.with(
                  header,
                  before[random.nextInt(before.length)]
                      + hop
                      + after[random.nextInt(after.length)]);
        }
        assertThat(proxies.client(request))
            .as("%s", request.headers(header))
            .isEqualTo(proxies.address(request).client(64));
      }
    }
  }

  @Test
  void noStrangerIsTakenForAProxyThatWasSeenBefore() {
    Proxies proxies = trusting(XFF, "10.0.0.0/8");
    for (int i = 0; i < 5000; i++) {
      String host = ".0." + i / 256 + "." + i % 256;
      assertThat(proxies.client(get("/").from("10" + host).with(XFF, "6.6.6.6")))
          .isEqualTo("6.6.6.6");
      assertThat(proxies.client(get("/").from("11" + host).with(XFF, "6.6.6.6")))
          .isEqualTo("11" + host);
    }
  }

  @Test
  void anIpv6PrefixIsOneClient() {
    assertThat(direct("2001:db8::1"))
        .isEqualTo(direct("[2001:db8::2]"))
        .isNotEqualTo(direct("2001:db8:0:1::1"));
    var exact = new Proxies(List.of(), XFF, 128);
    assertThat(exact.client(get("/").from("2001:db8::1")))
        .isNotEqualTo(exact.client(get("/").from("2001:db8::2")));
  }

  @Test
  void noTextOnTheLeftChangesWhatTheProxyAdded() {
    var random = new Random(1);
    String[] pieces = {
      "\"", "\\", ",", ";", "for=", "[", "]", ":", "::", "%", ".", "1", "10.0.0.2", " ", "ffff"
    };
    for (int i = 0; i < 20_000; i++) {
      var noise = new StringBuilder();
      random
          .ints(random.nextInt(12), 0, pieces.length)
          .forEach(piece -> noise.append(pieces[piece]));
      for (String header : List.of(XFF, "Forwarded")) {
        Proxies proxies = trusting(header, "10.0.0.0/8");
        String added = header.equals(XFF) ? ", 203.0.113.7" : ", for=\"203.0.113.7:80\"";
        assertThat(proxies.client(get("/").from("10.0.0.1").with(header, noise + added)))
            .isEqualTo("203.0.113.7");
        assertThat(proxies.client(get("/").from("10.0.0.1").with(header, noise.toString())))
            .isNotEmpty();
      }
    }
  }
}
