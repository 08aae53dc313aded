package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.rate.Keys;
import dev.weir.shared.SharedStore;
import dev.weir.store.Store;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import dev.weir.testing.Logs;
import dev.weir.testing.MapStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.IntStream;

/** The application nodes of one test, with a namespace of their own, and what they log. */
final class Nodes implements AutoCloseable {
  final String namespace;

  private static final String SHELF_FAULT = "Weir could not use its shared values";

  private final List<Store> stores = new ArrayList<>();
  private final Logs logs = new Logs();
  private final List<Weir> open = new ArrayList<>();

  Nodes() {
    this(UUID.randomUUID().toString());
  }

  Nodes(String namespace) {
    this.namespace = namespace;
  }

  /** Starts a node with one rule, named api. Takes further settings as {@code key: value}. */
  Limiter start(String url, String limit, String... settings) {
    return start(Weir.builder().store(url), limit, settings);
  }

  Limiter start(Weir.Builder builder, String limit, String... settings) {
    return build(builder.set("rules.api.limit", limit), settings).rule("api");
  }

  /** Unless a test says otherwise, the timeout is one that a busy machine does not reach. */
  Weir build(Weir.Builder builder, String... settings) {
    if (!List.of(settings).toString().contains("store-timeout")) {
      builder.set("store-timeout", "20s");
    }
    builder.secret("none"); // so that a test can work out a key
    for (String setting : settings) {
      String[] parts = setting.split(": ", 2);
      builder.set(parts[0], parts[1]);
    }
    Weir weir = builder.namespace(namespace).build();
    open.add(weir);
    return weir;
  }

  /** Opens a node's store by itself. */
  Store store(String url) {
    return store(new RedisStoreProvider(), url, Duration.ofSeconds(20));
  }

  Store store(RedisStoreProvider provider, String url, Duration timeout) {
    Time time = Time.system();
    var settings = new StoreSettings(url, namespace, timeout, OptionalLong.empty(), time);
    var store = new SharedStore(provider.open(settings), new MapStore(time), timeout, time);
    stores.add(store);
    store.warmUp();
    return store;
  }

  /** The key in Redis of a client of the rule api. */
  String key(String client, String shape) {
    return "weir:" + namespace + ":v1:{" + Keys.hash(client) + "}:api:" + shape;
  }

  static long admitted(Limiter limiter, String key, int attempts) {
    return IntStream.range(0, attempts).filter(i -> limiter.tryAcquire(key).allowed()).count();
  }

  static long used(Limiter limiter, String key) {
    var usage = limiter.tryAcquire(key, 0);
    return usage.limit() - usage.remaining();
  }

  /** Without the shelves' lines: a background call may or may not meet a fault first. */
  List<String> log() {
    return logs.lines().stream().filter(line -> !line.startsWith(SHELF_FAULT)).toList();
  }

  List<String> shelfLog() {
    return logs.lines().stream().filter(line -> line.startsWith(SHELF_FAULT)).toList();
  }

  void awaitLog(String text) {
    try {
      until("the log says " + text, () -> log().toString().contains(text));
    } catch (AssertionError e) {
      throw new AssertionError("the log lacks \"" + text + "\": " + log(), e);
    }
  }

  void assertOneOutage() {
    awaitLog("is back after");
    // On a busy machine, a call may be late without an outage.
    assertThat(log())
        .filteredOn(line -> !line.contains("has missed calls"))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("Weir's store is down"),
            line -> assertThat(line).startsWith("Weir's store is back after"));
  }

  /** Closes the nodes, which must leave no thread. */
  @Override
  public void close() {
    open.forEach(Weir::close);
    stores.forEach(Store::close);
    logs.close();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("weir-"));
  }
}
