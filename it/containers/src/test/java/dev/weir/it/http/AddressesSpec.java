package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Whose address is counted. Each test has a rule, and so a count, of its own. */
@TestInstance(PER_CLASS)
abstract class AddressesSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            trusted-proxies: [127.0.0.1, "::1", 10.0.0.0/8]
            rules:
              clients:   {match: /clients,    limit: 1/h}
              ports:     {match: /ports,      limit: 1/h}
              chain:     {match: /chain,      limit: 1/h}
              prefix:    {match: /prefix,     limit: 1/h}
              mapped:    {match: /mapped,     limit: 1/h}
              loopback:  {match: /loopback,   limit: 1/h}
              zone:      {match: /zone,       limit: 1/h}
              one-header: {match: /one-header, limit: 1/h}
            """);
  }

  private Call forwarded(String path, String addresses) {
    return app.get(path).header("X-Forwarded-For", addresses);
  }

  @Test
  void clientsBehindATrustedProxyAreCountedApart() {
    assertThat(forwarded("/clients", "203.0.113.7").statuses(2)).containsExactly(200, 429);
    assertThat(forwarded("/clients", "203.0.113.8").statuses(2)).containsExactly(200, 429);
  }

  @Test
  void aPortIsNoPartOfTheClient() {
    assertThat(forwarded("/ports", "203.0.113.7:5001").status()).isEqualTo(200);
    assertThat(forwarded("/ports", "203.0.113.7:5002").status()).isEqualTo(429);
    assertThat(forwarded("/ports", "203.0.113.8:5001").status()).isEqualTo(200);
  }

  @Test
  void theClientIsTheLastHopThatIsNotTrusted() {
    assertThat(forwarded("/chain", "203.0.113.7").status()).isEqualTo(200);

    assertThat(forwarded("/chain", "198.51.100.1, 203.0.113.7, 10.1.2.3").status()).isEqualTo(429);
    Call twoLines = forwarded("/chain", "198.51.100.2").header("X-Forwarded-For", "203.0.113.7");
    assertThat(twoLines.status()).isEqualTo(429);
    assertThat(forwarded("/chain", "203.0.113.7, 198.51.100.1").status()).isEqualTo(200);
  }

  @Test
  void anIpv6PrefixIsOneClient() {
    assertThat(forwarded("/prefix", "2001:db8::1").status()).isEqualTo(200);
    assertThat(forwarded("/prefix", "2001:db8::2").status()).isEqualTo(429);
    assertThat(forwarded("/prefix", "2001:db8:0:1::1").status()).isEqualTo(200);
  }

  @Test
  void anIpv4AddressIsTheSameClientInIpv6Notation() {
    assertThat(forwarded("/mapped", "203.0.113.7").status()).isEqualTo(200);
    assertThat(forwarded("/mapped", "::ffff:203.0.113.7").status()).isEqualTo(429);
    assertThat(forwarded("/mapped", "::ffff:203.0.113.8").status()).isEqualTo(200);
  }

  @Test
  void anIpv6ProxyIsRecognisedHoweverTheContainerSpellsIt(Deployer deployer) throws IOException {
    assumeTrue(
        NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null,
        "this machine has no IPv6 loopback");
    InetSocketAddress ipv6 = deployer.server().listen("::1");

    assertThat(forwarded("/loopback", "203.0.113.7").via(ipv6).status()).isEqualTo(200);
    assertThat(forwarded("/loopback", "203.0.113.8").via(ipv6).status()).isEqualTo(200);
    assertThat(forwarded("/loopback", "203.0.113.7").status()).isEqualTo(429);
  }

  @Test
  void aZoneIsNoPartOfThePeer() {
    assertThat(app.get("/zone").peer("fe80::1%6").status()).isEqualTo(200);
    assertThat(app.get("/zone").peer("[fe80:0:0:0:0:0:0:1%eth0]").status()).isEqualTo(429);
    assertThat(app.get("/zone").peer("fe80:0:0:1::1%6").status()).isEqualTo(200);
  }

  @Test
  void onlyTheConfiguredHeaderIsBelieved() {
    Call call = app.get("/one-header");

    assertThat(call.status()).isEqualTo(200);
    assertThat(call.header("X-Real-IP", "203.0.113.7").status()).isEqualTo(429);
    assertThat(call.header("Forwarded", "for=203.0.113.8").status()).isEqualTo(429);
  }

  @Test
  void aDirectCallerCannotChooseItsAddress(Deployer deployer) {
    App direct = deployer.deploy("limit: 2/h");

    Stream<Integer> statuses =
        Stream.of("203.0.113.1", "203.0.113.2", "203.0.113.3", "203.0.113.4")
            .map(address -> direct.get("/").header("X-Forwarded-For", address).status());

    assertThat(statuses).containsExactly(200, 200, 429, 429);
    assertThat(direct.log().lines().filter(line -> line.contains("trusted-proxies")))
        .singleElement()
        .asString()
        .contains("WARNING");
  }

  @Test
  void forwardedGivesAnAddressOrElseTheNearestTrustedHop(Deployer deployer) {
    Call call =
        deployer
            .deploy(
                """
                trusted-proxies: 127.0.0.1, 10.0.0.0/8
                client-ip-header: Forwarded
                ipv6-prefix: 128
                limit: 9/h
                """)
            .get("/");

    Stream<Long> remaining =
        Stream.of(
                "for=\"2001:db8::808b\"",
                "proto=https;For=\"[2001:db8::808b]:4711\"",
                "for=\"[2001:db8::808c]\"",
                "for=10.0.0.1",
                "for=unknown, for=10.0.0.1",
                "for=203.0.113.7, for=_hidden, for=10.0.0.1",
                // Looked up, this name would be a trusted hop, and the client 203.0.113.7.
                "for=203.0.113.7, for=localhost, for=10.0.0.1")
            .map(value -> call.header("Forwarded", value).send().remaining());

    assertThat(remaining).containsExactly(8L, 7L, 8L, 8L, 7L, 6L, 5L);
  }
}
