package dev.weir.cache;

import dev.weir.address.Proxies;
import dev.weir.http.Request;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An application's cache of responses. Unlike an ordinary HTTP cache, it answers only requests that
 * a rule has refused or that the application has failed.
 *
 * <p>Each rule with a cache has a {@link RuleCache}, which starts a {@link CacheLookup} for each
 * request. If the request is refused, that finds an entry to replay. If it goes on to the
 * application, a {@link PendingEntry} records the response, and a {@link WithdrawalCheck} drops the
 * entries of a page that turns out to be gone. A successful write to a URL drops its entries too.
 *
 * <p>Entries live in the {@link LocalCache}. With a shared store, those for anyone are also in the
 * {@link RemoteCache}. An entry's {@link Audience} says who may be given it, which is what keeps
 * one caller's response from another.
 *
 * <p>Whatever is scarce here is shared out by client, which is the address: all else in a request
 * can be made up.
 */
public final class Cache {
  private static final Set<String> READS =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "SEARCH", "REPORT", "PROPFIND");

  /**
   * A busy URL's entry is refreshed this often, or ten times in {@code max-stale} if that is more.
   */
  static final long REFRESH_MICROS = 1_000_000;

  final LocalCache local = new LocalCache();
  final RecentUrls tooLarge = new RecentUrls(REFRESH_MICROS);
  final @Nullable RemoteCache remote;
  final UnaryOperator<String> storeHash;
  final Time time;

  /** By rule name, so that a reload does not repeat a warning. */
  final Map<String, NothingCachedWarning> warnings = new ConcurrentHashMap<>();

  private volatile List<RuleCache> ruleCaches = List.of();

  /** {@code storeHash} hashes a text with the secret, before the shared store sees it. */
  public Cache(Store store, UnaryOperator<String> storeHash, Time time) {
    this.storeHash = storeHash;
    this.time = time;
    this.remote = store.shelves() == null ? null : new RemoteCache(store, local, storeHash, time);
  }

  /** Applies these settings and rules from now on. */
  public void use(Settings settings, List<RuleDefinition> rules) {
    List<RuleCache> cached =
        rules.stream().filter(r -> r.cache() != null).map(this::forRule).toList();
    long maxAge = cached.stream().mapToLong(rule -> rule.maxStale).max().orElse(0);
    local.setLimits(cached.isEmpty() ? 0 : settings.cacheSize(), settings.cacheEntrySize(), maxAge);
    ruleCaches = cached;
    if (remote != null && !cached.isEmpty()) {
      remote.watchRoom();
    }
  }

  /** The part of the cache for a rule that has one. */
  public RuleCache forRule(RuleDefinition rule) {
    return new RuleCache(this, rule);
  }

  /** Returns null unless the request is a write and some rule has a cache. */
  public @Nullable PendingWrite write(Request request, Proxies proxies) {
    List<RuleCache> ruleCaches = this.ruleCaches;
    if (ruleCaches.isEmpty() || READS.contains(request.method())) {
      return null;
    }
    // Rules differ in the query parameters that they ignore, so a URL has several keys. A key is
    // true if the rule covers the path: only then is a call to the store worthwhile.
    Map<String, Boolean> urls = new HashMap<>();
    String path = request.path();
    ruleCaches.forEach(
        r -> urls.merge(r.urls.of(request), r.paths.covers(path), Boolean::logicalOr));
    return new PendingWrite(urls, proxies.client(request));
  }

  /** A request that drops the entries of its URL if it succeeds. */
  public final class PendingWrite {
    private final Map<String, Boolean> urls;
    private final String client;

    private PendingWrite(Map<String, Boolean> urls, String client) {
      this.urls = urls;
      this.client = client;
    }

    public boolean mayHaveEntries() {
      return urls.containsValue(true) || urls.keySet().stream().anyMatch(local::contains);
    }

    /** A 307 or 308, as from the step {@code redirect}, asks for the write to be sent elsewhere. */
    public void onResponse(int status) {
      if (status >= 200 && status < 307) {
        urls.forEach(this::drop);
      }
    }

    private void drop(String url, boolean mayBeRemote) {
      if (remote != null && (mayBeRemote || local.contains(url))) {
        remote.removeLater(url, client);
      }
      local.drop(url);
    }
  }

  void withdraw(PageWithdrawal withdrawal) {
    String url = withdrawal.url();
    List<CacheEntry> dropped = new ArrayList<>();
    for (CacheEntry entry : local.forAnyone(url)) {
      if (withdrawal.covers(entry)) {
        dropped.add(entry);
      }
    }
    // Most answers are a plain 200, which can only replace a public entry.
    boolean isOrdinary200 = withdrawal.reason() == PageWithdrawal.Reason.NOT_PUBLIC;
    if (!isOrdinary200 && (!dropped.isEmpty() || withdrawal.isForAll())) {
      local.blockPendingEntries(url, null);
      // An entry may have been added meanwhile.
      Stream.of(local.forAnyone(url)).filter(withdrawal::covers).forEach(dropped::add);
    }
    String owner = withdrawal.owner();
    if (owner != null) {
      local.blockPendingEntries(url, owner);
      Stream.ofNullable(local.forOwner(url, owner)).forEach(dropped::add);
    }
    dropped.forEach(local::remove);
    if (remote != null && !(isOrdinary200 && dropped.isEmpty())) {
      remote.withdrawLater(withdrawal, dropped);
    }
  }

  public void close() {
    if (remote != null) {
      remote.close();
    }
    local.setLimits(0, 0, 0);
  }
}
