package dev.weir.memory;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.Requests.costing;
import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.rate.Keys;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import dev.weir.testing.MapShelves;
import dev.weir.testing.MapStore;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes that share a store. Closing a node waits for all that it has to send. */
class SharedCacheTest {
  private static final Shelf CACHE = new Shelf("cache", 1000, 1_000_000);

  private final MapShelves shelves = new MapShelves(Time.of(new FakeClock(Instant.EPOCH)));
  private final List<Site> nodes = new ArrayList<>();

  private Site node() {
    return node("by: ip");
  }

  private Site node(String by) {
    var provider = new MapStore.Provider();
    provider.shelves = shelves;
    String[] settings =
        Requests.settings(
            "namespace: shop",
            "store-timeout: 20s",
            "match: /a/*",
            by,
            "fallback: cache, shared-cache");
    nodes.add(new Site(provider, Weir.builder(), settings));
    return nodes.get(nodes.size() - 1);
  }

  @AfterEach
  void close() {
    nodes.forEach(node -> node.weir.close());
  }

  private void warm() {
    Site node = node();
    node.serve(passing("/a/b"), Page.ok("page", "X-Total: 7"));
    node.weir.close();
  }

  private void write(Site node) {
    node.clock.advance(Duration.ofMillis(1));
    node.serve(costing(0, "POST /a/b"), Page.ok("done"));
  }

  @Test
  void anotherNodeAnswersWithTheAgeAndThenFromItsMemory() {
    warm();
    Site other = node();
    other.clock.advance(Duration.ofSeconds(42));

    assertThat(other.send(refused("/a/b")).headers())
        .containsAllEntriesOf(Map.of("Age", "42", "X-Total", "7", "Content-Type", "text/plain"));
    shelves.remove(CACHE, shelves.all(CACHE).keySet().iterator().next());
    assertThat(other.send(refused("/a/b")).body()).isEqualTo("page");
  }

  @Test
  void theStoreSeesNoCallersOwnPageNoUrlAndNoRequestHeader() {
    Site node = node();
    node.serve(passing("/a/own").with("User", "ann"), Page.ok("for Ann"));
    node.serve(passing("/a/hidden").with("Key", "s3cret"), Page.ok("for all", "Vary: Key"));
    node.weir.close();

    assertThat(shelves.all(CACHE).entrySet())
        .map(entry -> entry.getKey() + new String(entry.getValue(), ISO_8859_1))
        .singleElement()
        .asString()
        .contains("for all")
        .doesNotContain("hidden", "s3cret");
  }

  @Test
  void nodesAddUpTheirVariants() {
    for (String language : List.of("de", "fr")) {
      Site node = node();
      node.serve(passing("/a/b").with("Lang", language), Page.ok(language, "Vary: Lang"));
      node.weir.close();
    }
    Site other = node();

    assertThat(other.send(refused("/a/b").with("Lang", "de")).body()).isEqualTo("de");
    assertThat(other.send(refused("/a/b").with("Lang", "fr")).body()).isEqualTo("fr");
    assertThat(other.status(refused("/a/b"))).isEqualTo(429);
  }

  @Test
  void aDamagedValueIsAMiss() {
    warm();
    var entry = shelves.all(CACHE).entrySet().iterator().next();
    byte[] whole = entry.getValue();
    Site other = node();

    for (int i = 0; i < whole.length; i++) {
      byte[] changed = whole.clone();
      changed[i] ^= 1;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, i))) {
        shelves.put(CACHE, entry.getKey(), damaged, null);
        other.clock.advance(Duration.ofMillis(300));
        assertThat(other.status(refused("/a/b"))).isEqualTo(429);
      }
    }

    shelves.put(CACHE, entry.getKey(), whole, null);
    other.clock.advance(Duration.ofMillis(300));
    assertThat(other.status(refused("/a/b"))).isEqualTo(200);
  }

  @Test
  void aFloodOfMissesAndWritesElsewhereHardlyReachTheStore() {
    Site node = node();
    int before = shelves.calls();

    for (int i = 0; i < 1000; i++) {
      node.send(refused("/a/missing"));
      node.serve(costing(0, "POST /orders/" + i), Page.ok("done"));
    }
    node.weir.close();

    assertThat(shelves.calls() - before).isLessThan(50); // Overrides are polled meanwhile.
  }

  @Test
  void aWriteOnOneNodeDropsTheValueForAll() {
    warm();
    Site writer = node();

    write(writer);
    assertThat(writer.status(refused("/a/b"))).isEqualTo(429);
    writer.weir.close();

    assertThat(shelves.all(CACHE)).isEmpty();
  }

  @Test
  void alsoWhileAnotherIsCopying() {
    Site reader = node();
    Site writer = node();

    reader.serve(
        passing("/a/b"),
        Page.ok("before"),
        () -> {
          write(writer);
          writer.weir.close();
        });
    reader.weir.close();

    assertThat(shelves.all(CACHE)).isEmpty();
  }

  @Test
  void aCopyFromAfterTheWriteIsShared() {
    Site node = node();
    write(node);
    node.serve(passing("/a/b"), Page.ok("after"));
    node.weir.close();

    assertThat(node().send(refused("/a/b")).body()).isEqualTo("after");
  }

  @Test
  void aDropWaitsForAStoreThatFails() {
    warm();
    Site writer = node();
    shelves.fault =
        () -> {
          throw new StoreException("broken");
        };

    write(writer);
    assertThat(writer.status(refused("/a/c"))).isEqualTo(429);
    shelves.fault = () -> {};

    assertThat(writer.status(refused("/a/b"))).isEqualTo(429);
    until("the value is gone", () -> shelves.all(CACHE).isEmpty());
  }

  @Test
  void soDoesAWithdrawalAndThePageStaysAwayMeanwhile() {
    warm();
    Site node = node();
    Thread requests = Thread.currentThread();
    shelves.fault =
        () -> {
          if (!Thread.currentThread().equals(requests)) {
            throw new StoreException("broken");
          }
        };

    node.serve(passing("/a/b"), new Page(404, "", List.of()));
    assertThat(node.status(refused("/a/b"))).isEqualTo(429);
    shelves.fault = () -> {};

    until("the value is gone", () -> shelves.all(CACHE).isEmpty());
  }

  @Test
  void aPageThatRepeatsItsCallersAddressStaysOnItsNode() {
    Site node = node();
    node.serve(passing("/a/b").from("203.0.113.7"), Page.ok("You are 203.0.113.7"));
    node.weir.close();

    assertThat(shelves.all(CACHE)).isEmpty();
  }

  /** Stores a page for /a/b as version 0.1 did, which kept one for a caller with a key too. */
  private void storeAsFirstVersion(boolean isPublic) throws IOException {
    String url = "http://shop.example/shop/a/b";
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    writeTexts(out, Keys.hash("default\n[]"));
    out.writeBoolean(isPublic);
    out.writeLong(Instant.parse("2030-01-01T00:00:00Z").toEpochMilli() * 1000);
    writeTexts(out, "accept", Keys.hash("4:a, b\n"), "text/plain");
    out.writeInt(0);
    writeTexts(out, "old");
    var sum = new CRC32C();
    sum.update(1);
    sum.update(url.getBytes(ISO_8859_1));
    sum.update(bytes.toByteArray());
    var value = ByteBuffer.allocate(4 + bytes.size()).putInt((int) sum.getValue());
    shelves.put(CACHE, Keys.hash(Keys.hash(url)), value.put(bytes.toByteArray()).array(), null);
  }

  private static void writeTexts(DataOutputStream out, String... texts) throws IOException {
    for (String text : texts) {
      out.writeInt(text.length());
      out.writeBytes(text);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "false, ip, DNT, 200",
    "false, ip, X-Api-Key, 429",
    "false, attribute:customer, DNT, 429",
    "false, header:X-Api-Key, DNT, 429",
    "true, attribute:customer, X-Api-Key, 200"
  })
  void anEntryOfTheFirstVersionIsWithheldWhereCallersHaveNames(
      boolean isPublic, String by, String header, int status) throws IOException {
    storeAsFirstVersion(isPublic);
    Site merging = node();
    merging.serve(passing("/a/b").with("Accept", "c"), Page.ok("new", "Vary: Accept"));
    merging.weir.close();

    assertThat(node("by: " + by).status(refused("/a/b").with("Accept", "a, b").with(header, "1")))
        .isEqualTo(status);
  }
}
