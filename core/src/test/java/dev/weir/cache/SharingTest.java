package dev.weir.cache;

import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static dev.weir.testing.Requests.site;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.http.Request;
import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which requests show nothing of their caller, so that others may have their response. */
class SharingTest {
  private Site site = site("fallback: shared-cache");

  @AfterEach
  void close() {
    site.weir.close();
  }

  private void use(String... settings) {
    site.weir.close();
    site = site(settings);
  }

  /** Takes lines such as {@code Name: value}, with {@code &&} between them. */
  static FakeRequest with(FakeRequest request, String headers) {
    for (String line : headers.split("\\s*&&\\s*", -1)) {
      if (!line.isEmpty()) {
        request.with(line.split(": ?", 2)[0], line.split(": ?", 2)[1]);
      }
    }
    return request;
  }

  private boolean isShared(String headers) {
    site.serve(with(passing("/a"), headers), Page.ok("page"));
    return gets("");
  }

  private boolean gets(String headers) {
    return site.status(with(refused("/a").from("198.51.100.99"), headers)) == 200;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-Api-Key: k",
        "Cookie: a=b",
        "Cookie: nameless",
        "Proxy-Authorization: Basic a",
        "X-Forwarded-User: ann",
        "X-Forwarded-Email: a@b",
        "X-Forwarded-Client-Cert: Hash=1",
        "X-Forwarded-Tls-Client-Cert: a",
        "Cf-Access-Jwt-Assertion: a",
        "Cf-Access-Authenticated-User-Email: a",
        "Cf-Client-Cert-Sha256: a",
        "X-Amzn-Oidc-Identity: a",
        "X-Amzn-Mtls-Clientcert: a",
        "CloudFront-Viewer-Cert-Subject: a",
        "X-Goog-Authenticated-User-Id: a",
        "X-Ms-Client-Principal: a",
        "X-Envoy-Downstream-Service-Cluster: a",
        "Sec-Session-Id: a",
        "Accept-Token: a"
      })
  void whatMayNameACallerRulesSharingOut(String header) {
    assertThat(isShared(header)).isFalse();
    assertThat(site.serve(passing("/a"), new Page(500, "", List.of())).status()).isEqualTo(500);

    site.serve(with(passing("/a"), header), Page.ok("page", "Cache-Control: public"));
    assertThat(gets("")).isTrue();
  }

  @Test
  void soDoesACertificateThatTheServerMayHide() {
    FakeRequest plain = passing("/a");
    Object hiding =
        Proxy.newProxyInstance(
            Request.class.getClassLoader(),
            new Class<?>[] {Request.class},
            (proxy, method, arguments) ->
                method.getName().equals("knowsCertificate")
                    ? false
                    : method.invoke(plain, arguments));

    site.serve((Request) hiding, Page.ok("page"));

    assertThat(gets("")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "User-Agent: curl/8.5.0 && Accept: */*",
        "Cookie:",
        "Sec-CH-UA: \"Chromium\";v=\"140\" && Sec-CH-UA-Mobile: ?0 && Sec-Fetch-Site: none"
            + " && Sec-Fetch-Storage-Access: active && Upgrade-Insecure-Requests: 1 && DPR: 2",
        "DNT: 1 && Sec-GPC: 1 && TE: trailers && Priority: u=0, i && Alt-Used: shop.example"
            + " && Referer: https://search.example/?q=canoe",
        "From: googlebot(at)googlebot.com && AMP-Cache-Transform: google && If-None-Match: a",
        "X-Real-IP: 192.0.2.7 && X-Forwarded-For: 192.0.2.7 && X-Forwarded-Server: edge",
        "X-Request-Id: 1 && X-Envoy-Expected-Rq-Timeout-Ms: 9 && X-Envoy-External-Address: ::2",
        "X-Amzn-Trace-Id: 1 && X-Amz-Cf-Id: 2 && CloudFront-Is-Mobile-Viewer: false",
        "CF-Connecting-IP: ::2 && CF-Ray: 1 && CF-IPCountry: DE && CF-Visitor: {} && CDN-Loop: a",
        "Fastly-Client-IP: ::2 && Fastly-FF: a && Fastly-SSL: 1 && X-Timer: S1 && X-Varnish: 1",
        "Akamai-Origin-Hop: 2 && True-Client-IP: ::2 && X-Akamai-CONFIG-LOG-DETAIL: true",
        "X-Azure-ClientIP: ::2 && X-Azure-Ref: 1 && X-Azure-FDID: 2 && X-Azure-RequestChain: 3",
        "X-Cloud-Trace-Context: 1 && Via: 1.1 google && traceparent: 2 && baggage: a=b",
        "X-Request-Start: 1 && Connect-Time: 0 && Total-Route-Time: 0 && X-Datadog-Trace-Id: 1"
      })
  void anOrdinaryVisitFillsTheCache(String headers) {
    assertThat(isShared(headers)).isTrue();
  }

  @Test
  void soDoesEachHeaderThatTheDocsList() throws IOException {
    String docs = Files.readString(Path.of("../docs/cache.md"));
    String table = docs.substring(docs.indexOf("| Sent by |")).split("\n\n", 2)[0];
    List<String> names =
        Pattern.compile("`([^`]+)`").matcher(table).results().map(m -> m.group(1)).toList();

    assertThat(names)
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(OrdinaryHeaders.Category.values())
                .flatMap(c -> c.names.stream())
                .toList());
    for (String name : names) {
      String header = name.replace("*", "Any") + ": 0";
      site.serve(with(passing("/" + name), header), Page.ok("page"));
      assertThat(site.status(with(refused("/" + name), header))).as(name).isEqualTo(200);
    }
  }

  @Test
  void aResponseThatVariesByWhatNamesItsCallerGoesToThatCaller() {
    site.serve(passing("/a").with("X-Api-Key", "ann"), Page.ok("page", "Vary: x-api-key"));
    site.serve(
        with(passing("/a"), "X-Api-Key: bob && Cookie: a=b"), Page.ok("page", "Vary: X-Api-Key"));
    site.serve(passing("/a").with("Cookie", "id=cat"), Page.ok("page", "Vary: Cookie"));

    assertThat(gets("X-Api-Key: ann")).isTrue();
    assertThat(gets("Cookie: id=cat")).isTrue();
    assertThat(gets("X-Api-Key: bob")).isFalse();
    assertThat(gets("")).isFalse();
  }

  @Test
  void theUrlFromBeforeAProxysRewritingKeepsPagesApart() {
    assertThat(isShared("X-Original-URL: /ann/a")).isFalse();
    assertThat(gets("X-Original-URL: /ann/a")).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          X-Forwarded-For: 203.0.113.7, 10.0.0.1      | You are 203.0.113.7.                      | false
          Forwarded: for="[2001:db8::7]:80"           | You are 2001:db8::7                       | false
          CF-Connecting-IP: 2001:db8::7               | You are 2001:db8:0:0:0:0:0:7              | false
          CloudFront-Viewer-Address: 203.0.113.7:4711 | You are 203.0.113.7                       | false
          User-Agent: Kayak/1.0 (Ann's)               | Kayak&#x2F;1.0 (Ann&#39;s)                | false
          Referer: https://a.example/reset?t=1&u=ann  | https%3A%2F%2Fa.example%2Freset%3Ft%3D1%26u%3Dann | false
          From: ann@a.example                         | ann@a.example                             | false
          CF-IPCity: Tromso                           | Shops near Tromso                         | false
          X-Forwarded-For: 203.0.113.7                | Version 1203.0.113.7, or 203.0.113.70     | true
          baggage: user.email=ann@a.example,x=1       | user.email=ann@a.example                  | false
          baggage: x=1, email = ann%40a.example;p     | Hello ann@a.example                       | false
          baggage: x=1,user=ann                       | Hello ann!                                | false
          baggage: x=1,user=ann,sampled=true          | {"planned": true, "page": 1}              | true
          X-Akamai-Edgescape: country_code=NO,city=BODO | Shops near BODO                         | false
          CF-IPCity: Oslo                             | Shops near Oslo                           | false
          Referer: https://ann.example/               | <a href="https://ann.example/">           | false
          Referer: https://ann.example:8443/a         | You came from ann.example                 | false
          Referer: https://a.example/r?u=1&t=S3CRET   | Your token is S3CRET                      | false
          Referer: https://search.example/            | <a href="https://other.example/">         | true
          Referer: https://shop.example/              | <a href="https://shop.example/">          | true
          Referer: http://shop.example/shop/a         | <link href="http://shop.example/shop/a">  | true
          Referer: http://shop.example/boats          | http://shop.example/ is the place to look for boats | true
          X-Request-Id: 0123456789                    | Request 0123456789                        | true
          """)
  void aPageThatRepeatsSomethingOfItsCallerIsNotForOthers(
      String header, String body, boolean isShared) {
    site.serve(with(passing("/a"), header), Page.ok(body));

    assertThat(gets("")).isEqualTo(isShared);
    assertThat(gets(header)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 16_380, 32_760, 100_000})
  void norIsOneWithTheAddressAnywhereInItsBody(int at) {
    site.serve(passing("/a").from("203.0.113.7"), Page.ok(" ".repeat(at) + "203.0.113.7"));

    assertThat(gets("")).isFalse();
    assertThat(site.status(refused("/a").from("203.0.113.7"))).isEqualTo(200);
  }

  @Test
  void aBodyThatCannotBeSearchedIsForOthersOnlyIfItIsPublic() {
    try (var logs = new Logs()) {
      site.serve(passing("/a").from("203.0.113.7"), Page.ok("packed", "Content-Encoding: br"));

      assertThat(gets("")).isFalse();
      assertThat(site.status(refused("/a").from("203.0.113.7"))).isEqualTo(200);
      assertThat(logs.lines()).singleElement().asString().contains("Cache-Control: public");
    }
    site.serve(passing("/b"), Page.ok("packed", "Content-Encoding: br", "Cache-Control: public"));

    assertThat(site.status(refused("/b").from("198.51.100.99"))).isEqualTo(200);
  }

  @Test
  void norInAHeader() {
    site.serve(passing("/a").from("203.0.113.7"), Page.ok("page", "X-You: 203.0.113.7"));

    assertThat(gets("")).isFalse();
  }

  @Test
  void norInACompressedBody() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(bytes)) {
      gzip.write("You are 203.0.113.7".getBytes(UTF_8));
    }
    ResponseListener listener =
        site.send(passing("/a").from("203.0.113.7")).exchange().listen(null);
    Site.respond(
        listener,
        new Head(200, null, -1, name -> List.of(), List.of(Map.entry("Content-Encoding", "gzip"))),
        bytes.toByteArray());

    assertThat(gets("")).isFalse();
    assertThat(site.status(refused("/a").from("203.0.113.7"))).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cookie: _ga=1; _ga_X=2 && x-app-version: 3 | true
          Cookie: theme=a,b;                         | true
          X-Edge-Pop: 1                              | true
          Cookie: _ga=1; id=ann                      | false
          Cookie: _ga=1 && Cookie: id=ann            | false
          Cookie: _ga=1, id=ann                      | false
          Cookie: _GA=1                              | false
          Cookie: themes=1                           | false
          X-App-Versions: 3                          | false
          Cookie: _ga=1 && Session: live             | false
          """)
  void cacheIgnoreNamesWhatSaysNothing(String headers, boolean isShared) {
    use(
        "fallback: shared-cache",
        "cache-ignore: cookie:_ga*, cookie:theme, header:X-App-Version, header:x-edge-*,"
            + " header:Session");

    assertThat(isShared(headers)).isEqualTo(isShared);
  }

  @Test
  void whatIsIgnoredMayDifferForOneCallerUnlessTheResponseVariesByIt() {
    use("fallback: cache", "cache-ignore: cookie:_ga, header:X-V, query:a:b");
    site.serve(with(passing("/a?a:b=1"), "Cookie: _ga=1; id=ann && X-V: 1"), Page.ok("page"));
    site.serve(with(passing("/b"), "X-V: 1"), Page.ok("page", "Vary: X-V"));

    assertThat(site.status(with(refused("/a"), "Cookie: id=ann; _ga=2 && X-V: 2"))).isEqualTo(200);
    assertThat(site.status(with(refused("/a"), "Cookie: id=bob; _ga=1"))).isEqualTo(429);
    assertThat(site.status(with(refused("/b"), "X-V: 2"))).isEqualTo(429);
  }

  @Test
  void aCallerIsTheSameWhateverIdsACdnGivesItsRequests() {
    use("fallback: cache");
    site.serve(with(passing("/a"), "X-Amz-Cf-Id: 1 && X-Request-Start: 1"), Page.ok("page"));

    assertThat(site.status(with(refused("/a"), "X-Amz-Cf-Id: 2"))).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cookie:              | cookie:_ga*
          cookie:a=b           | cookie:_ga*
          cookie:*_id          | may end in *
          header:X App         | header:X-App-Version
          cookies:_ga          | cookie:NAME
          Header:X-A           | header:NAME
          attribute:plan       | query:NAME
          header:Cookie        | cookie:NAME
          header:authorization | Cache-Control: public
          header:*             | Authorization
          """)
  void aMistakeSaysWhatToWrite(String item, String advice) {
    assertThatThrownBy(() -> site("fallback: cache", "cache-ignore: " + item))
        .hasMessageContainingAll("cache-ignore", advice);
  }

  @Test
  void theLogSaysWhatToWriteAndNoValue() {
    try (var logs = new Logs()) {
      isShared("x-api-key: s3cret && Cookie: _ga=s3cret; s3cret; <b>=1");

      assertThat(logs.lines())
          .singleElement()
          .asString()
          .contains("has cached nothing", "Cache-Control: public")
          .contains("cache-ignore: cookie:_ga, header:X-Api-Key")
          .doesNotContain("s3cret", "<b>");
    }
  }

  @Test
  void aPageWithTheNonceOfAFilterInFrontIsNotKept() {
    for (String nonce : List.of("r4nd0m+n0nce", "other")) {
      ResponseListener listener = site.send(passing("/" + nonce)).exchange().listen(null);
      byte[] body = "<script nonce=\"r4nd0m+n0nce\">".getBytes(UTF_8);
      var policy = Map.of("Content-Security-Policy", List.of("script-src 'nonce-" + nonce + "'"));
      Site.respond(
          listener,
          new Head(200, null, -1, name -> policy.getOrDefault(name, List.of()), List.of()),
          body);
    }

    assertThat(site.status(refused("/r4nd0m+n0nce"))).isEqualTo(429);
    assertThat(site.status(refused("/other"))).isEqualTo(200);
  }
}
