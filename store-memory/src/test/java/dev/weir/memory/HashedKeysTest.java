package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.store.Shelves.Shelf;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each way to a shared store's key goes through the hash, and so through the secret. */
class HashedKeysTest {

  /** Closing waits for all that the node has to send. */
  private static Site after(Consumer<Site> traffic, String... settings) {
    var site = new Site(Weir.builder().storeTimeout(Duration.ofMinutes(1)), settings);
    try (Weir weir = site.weir) {
      traffic.accept(site);
    }
    return site;
  }

  private static void assertOneHash(String by, Consumer<Site> traffic) {
    Site site = after(traffic, "namespace: shop", "match: /*", "limit: 5/min", "by: " + by);

    assertThat(site.provider.opened.keys())
        .filteredOn(key -> !key.startsWith("(probe)"))
        .singleElement()
        .asString()
        .matches("default:1min:[\\w-]{22}");
  }

  @Test
  void ofABody() {
    assertOneHash("form:f", site -> site.send(new FakeRequest("POST /").form("f=pw")));
  }

  @Test
  void ofAPreflight() {
    FakeRequest preflight =
        new FakeRequest("OPTIONS /?q=pw")
            .with("Origin", "https://a.example")
            .with("Access-Control-Request-Method", "PUT");

    assertOneHash("query:q", site -> site.send(preflight));
  }

  @Test
  void ofAClientThatAnOperatorNames() {
    assertOneHash(
        "ip + header:Key", site -> site.weir.rule("default").client("192.0.2.1", "pw").usage());
  }

  @Test
  void ofACachedUrl() {
    assertThat(cacheKeys("one"))
        .hasSize(1)
        .isEqualTo(cacheKeys("one"))
        .isNotEqualTo(cacheKeys("two"));
  }

  private static Set<String> cacheKeys(String secret) {
    Site site =
        after(
            node -> node.serve(get("/orders/17"), Page.ok("page")),
            "namespace: shop",
            "secret: " + secret,
            "limit: 5/min",
            "fallback: shared-cache");
    return site.provider.opened.shelves().all(new Shelf("cache", 9, 9999)).keySet();
  }
}
