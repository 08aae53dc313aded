package dev.weir.address;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyWarningsTest {
  private static final String XFF = "X-Forwarded-For";

  private final Logs logs = new Logs();
  private final Proxies trustingNone = new Proxies(List.of(), XFF, 64);
  private final Proxies trusting = new Proxies(AddressRange.parse("10.0.0.0/8"), XFF, 64);

  @AfterEach
  void close() {
    logs.close();
  }

  private static FakeRequest from(String peer) {
    return get("/").from(peer);
  }

  @ParameterizedTest
  @CsvSource({
    "Forwarded, for=203.0.113.7;proto=https",
    "X-Real-IP, 203.0.113.7",
    "CF-Connecting-IP, 2001:db8::7",
    "True-Client-IP, 203.0.113.7",
    "CloudFront-Viewer-Address, 203.0.113.7:4711"
  })
  void anotherHeaderIsNamedOnceWithTheSettingsToChange(String header, String value) {
    for (int i = 0; i < 3; i++) {
      assertThat(trustingNone.client(from("10.0.0.1").with(header, value))).isEqualTo("10.0.0.1");
      trusting.client(from("10.0.0.1").with(header, value));
      trusting.client(from("11.0.0.1").with(header, value));
    }
    String advice = "client-ip-header: " + header;
    assertThat(logs.lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("10.0.0.1", "trusted-proxies", advice),
            line -> assertThat(line).contains("10.0.0.1", advice).doesNotContain("trusted-proxies"),
            line -> assertThat(line).contains("11.0.0.1", "trusted-proxies", advice));
  }

  @Test
  void theDefaultHeaderIsAnotherOnceTheSettingIsChanged() {
    new Proxies(AddressRange.parse("private"), "x-real-ip", 64)
        .client(from("10.0.0.1").with(XFF, "203.0.113.7"));
    assertThat(logs.lines()).singleElement().asString().contains("client-ip-header: " + XFF);
  }

  @Test
  void aTrustedProxysHeaderWithoutAnAddressIsNamedAndNotQuoted() {
    trusting.client(from("10.0.0.1").with(XFF, "hunter2"));
    assertThat(logs.lines())
        .singleElement()
        .asString()
        .contains(XFF, "client-ip-header")
        .doesNotContain("hunter2");
  }

  @Test
  void twoProxiesOnOneHostAreFound() {
    trustingNone.client(from("127.0.0.1").with(XFF, "203.0.113.7, 127.0.0.1"));
    assertThat(logs.lines()).singleElement().asString().contains("trusted-proxies");
  }

  @Test
  void aProxyThatComesLongAfterTheStartIsFoundToo() {
    for (int i = 0; i < 10_000; i++) {
      trustingNone.client(from("192.0.2.1"));
    }
    trustingNone.client(from("10.0.0.1").with(XFF, "203.0.113.7"));
    assertThat(logs.lines()).hasSize(1);
    for (int i = 0; i < 10_000; i++) {
      trustingNone.client(from("10.0.0.2").with("X-Real-IP", "203.0.113.7"));
    }
    assertThat(logs.lines()).hasSize(2);
  }

  @Test
  void nothingIsLoggedWhereTheClientIsCountedRight() {
    trusting.client(from("10.0.0.1").with(XFF, "203.0.113.7").with("X-Real-IP", "10.0.0.9"));
    trusting.client(from("10.0.0.1"));
    // The container has put the client in the peer's place.
    trustingNone.client(from("203.0.113.7").with("X-Real-IP", "203.0.113.7"));
    trustingNone.client(from("203.0.113.7").with(XFF, "203.0.113.7, 10.0.0.1"));
    assertThat(logs.lines()).isEmpty();
  }
}
