package dev.weir.cache;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.CacheSettings;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An application's cache of responses. Unlike an ordinary HTTP cache, it answers only requests that
 * a rule has refused or that the application has failed.
 *
 * <p>Each rule with a cache has a {@link Route}, which starts a {@link Visit} for each request. If
 * the request is refused, that finds an entry to replay. If it goes on to the application, a {@link
 * Copy} records the response, and an {@link AnswerCheck} drops the entries of a page that turns out
 * to be gone. A successful write to a URL drops its entries too.
 *
 * <p>Entries live in the {@link LocalCache}. With a shared store, those for anyone are also in the
 * {@link RemoteCache}. An entry's {@link Audience} says who may be given it, which is what keeps
 * one caller's response from another.
 */
public final class Cache {
  private static final Set<String> READS =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "SEARCH", "REPORT", "PROPFIND");

  /** The sources in {@code by} that show that a rule's callers are not anonymous. */
  private static final Set<String> IDENTIFYING_SOURCES =
      Set.of("user", "session", "header", "cookie", "attribute", "class");

  /** A hot URL is copied this often, or ten times in {@code max-stale} if that is more. */
  private static final long REFRESH_MICROS = 1_000_000;

  final LocalCache local = new LocalCache();
  final RecentUrls tooLarge = new RecentUrls(REFRESH_MICROS);
  final @Nullable RemoteCache remote;
  final UnaryOperator<String> storeHash;
  final Time time;

  /** By rule name, so that a reload does not repeat a warning. */
  private final Map<String, NothingCachedWarning> warnings = new ConcurrentHashMap<>();

  private volatile List<Route> routes = List.of();

  /** {@code storeHash} hashes a text with the secret, before the shared store sees it. */
  public Cache(Store store, UnaryOperator<String> storeHash, Time time) {
    this.storeHash = storeHash;
    this.time = time;
    this.remote = store.shelves() == null ? null : new RemoteCache(store, local, storeHash, time);
  }

  /** Applies these settings and rules from now on. */
  public void use(Settings settings, List<RuleDefinition> rules) {
    List<Route> cached = rules.stream().filter(r -> r.cache() != null).map(this::route).toList();
    long maxAge = cached.stream().mapToLong(route -> route.maxStale).max().orElse(0);
    local.setLimits(cached.isEmpty() ? 0 : settings.cacheSize(), settings.cacheEntrySize(), maxAge);
    routes = cached;
  }

  /** The part of the cache for a rule that has one. */
  public Route route(RuleDefinition rule) {
    return new Route(this, rule);
  }

  /** Returns null unless the request is a write and some rule has a cache. */
  public @Nullable Write write(Request request) {
    List<Route> routes = this.routes;
    if (routes.isEmpty() || READS.contains(request.method())) {
      return null;
    }
    // Rules differ in the query parameters that they ignore, so a URL has several keys. A key is
    // true if the rule covers the path: only then is a call to the store worthwhile.
    Map<String, Boolean> urls = new HashMap<>();
    String path = request.path();
    routes.forEach(r -> urls.merge(r.urls.of(request), r.paths.covers(path), Boolean::logicalOr));
    return new Write(urls);
  }

  /** A request that drops the entries of its URL if it succeeds. */
  public final class Write {
    private final Map<String, Boolean> urls;

    private Write(Map<String, Boolean> urls) {
      this.urls = urls;
    }

    public boolean mayHaveEntries() {
      return urls.containsValue(true) || urls.keySet().stream().anyMatch(local::contains);
    }

    /** A 307 or 308, as from the step {@code redirect}, asks for the write to be sent elsewhere. */
    public void hear(int status) {
      if (status >= 200 && status < 307) {
        urls.forEach(Cache.this::drop);
      }
    }
  }

  private void drop(String url, boolean mayBeRemote) {
    if (remote != null && (mayBeRemote || local.contains(url))) {
      remote.removeLater(url);
    }
    local.drop(url);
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
      // An entry may have been added since the loop above.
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

  /** The cache as one rule uses it: its settings, and its way of making keys. */
  public static final class Route {
    final Cache cache;
    final CacheSettings settings;
    final NothingCachedWarning warning;
    final long maxStale;
    final long refresh;

    /** Identifies the rule and its {@code cache-ignore}. An entry serves only its own scope. */
    final String scope;

    private final UrlKeys urls;
    private final RulePaths paths;
    private final boolean identifiesCallers;

    private Route(Cache cache, RuleDefinition rule) {
      this.cache = cache;
      settings = Objects.requireNonNull(rule.cache());
      warning =
          cache.warnings.computeIfAbsent(rule.name(), n -> new NothingCachedWarning(rule.title()));
      maxStale = TimeUnit.MICROSECONDS.convert(settings.maxStale());
      refresh = Math.min(REFRESH_MICROS, maxStale / 10);
      scope = Keys.hash(rule.name() + "\n" + new TreeSet<>(settings.ignored().items()));
      urls = new UrlKeys(settings.ignored());
      paths = new RulePaths(rule.match());
      identifiesCallers =
          rule.by().stream().anyMatch(source -> IDENTIFYING_SOURCES.contains(source.kind()));
    }

    /** Returns null for a request whose response can be neither cached nor replayed. */
    public @Nullable Visit visit(Caller caller, String client, Store store) {
      Request request = caller.request();
      String method = request.method();
      if (!(method.equals("GET") || method.equals("HEAD"))
          || hasBody(request)
          || request.header("X-HTTP-Method-Override") != null) {
        return null;
      }
      CallerIdentity identity =
          settings.hasOwn() ? new CallerIdentity(request, settings.ignored()) : null;
      String owner = identity == null ? null : identity.fingerprint(caller, scope, client);
      return new Visit(this, request, urls.of(request), identity, owner, store);
    }

    /** The response may depend on the body, which is no part of the key. */
    private static boolean hasBody(Request request) {
      String length = request.header("Content-Length");
      return (length != null && !length.equals("0")) || request.header("Transfer-Encoding") != null;
    }
  }

  /** One request's use of one rule's cache: it finds an entry to replay, or starts a new one. */
  public static final class Visit {
    private final Route route;
    private final Cache cache;
    private final Request request;
    private final String url;
    private final @Nullable String owner;
    private final Store store;
    private @Nullable CallerIdentity identity;
    private int failure;
    private boolean hasFetched;

    private Visit(
        Route route,
        Request request,
        String url,
        @Nullable CallerIdentity identity,
        @Nullable String owner,
        Store store) {
      this.route = route;
      this.cache = route.cache;
      this.request = request;
      this.url = url;
      this.identity = identity;
      this.owner = owner;
      this.store = store;
    }

    /** Notes that the application was asked, and has failed with this status. */
    public void fail(int status) {
      failure = status;
    }

    /** The answer of the step {@code cache}, or else of {@code shared-cache}. */
    public Optional<Reply> replay(boolean isShared) {
      long now = cache.time.steady();
      CacheEntry entry = current(isShared, now);
      RemoteCache remote = cache.remote;
      if (!isUsable(entry, now) && remote != null && !hasFetched && remote.fetch(url, store, now)) {
        hasFetched = true;
        entry = current(isShared, now);
        if (!isUsable(entry, now)) {
          remote.recordMiss(url, now);
        }
      }
      // If the newest entry is too stale, older ones are not tried.
      return entry == null || !entry.freshness.allows(now - entry.createdAt, request)
          ? Optional.empty()
          : Optional.of(entry.reply(now, failure));
    }

    private static boolean isUsable(@Nullable CacheEntry entry, long now) {
      return entry != null && entry.freshness.allows(now - entry.createdAt);
    }

    /** The newest entry that no write or withdrawal on another node has made outdated. */
    private @Nullable CacheEntry current(boolean isShared, long now) {
      RemoteCache remote = cache.remote;
      CacheEntry entry = newest(isShared, now);
      while (entry != null && remote != null && remote.isOutdated(entry, store, now)) {
        cache.local.remove(entry);
        entry = newest(isShared, now);
      }
      return entry;
    }

    private @Nullable CacheEntry newest(boolean isShared, long now) {
      CacheEntry own = isShared ? null : forOwner(now);
      CacheEntry general = forAnyone(isShared, now);
      return own == null || (general != null && general.createdAt > own.createdAt) ? general : own;
    }

    private @Nullable CacheEntry forOwner(long now) {
      CacheEntry entry = owner == null ? null : cache.local.forOwner(url, owner);
      return entry != null && serves(entry, now) ? entry.markUsed() : null;
    }

    private @Nullable CacheEntry forAnyone(boolean isShared, long now) {
      CacheEntry newest = null;
      for (CacheEntry entry : cache.local.forAnyone(url)) {
        if ((isShared || entry.audience == Audience.PUBLIC)
            && (newest == null || entry.createdAt >= newest.createdAt)
            && serves(entry, now)) {
          newest = entry;
        }
      }
      return newest == null ? null : newest.markUsed();
    }

    private boolean serves(CacheEntry entry, long now) {
      return now - entry.createdAt <= route.maxStale
          && entry.scope.equals(route.scope)
          && entry.variant.matches(request, cache.storeHash)
          && (entry.audience != Audience.UNVERIFIED || seemsAnonymous(entry));
    }

    /**
     * An unverified entry may be personal, so any sign that callers are identified rules it out.
     */
    private boolean seemsAnonymous(CacheEntry entry) {
      return !route.identifiesCallers && identity().isAnonymousExcept(entry.variant.names);
    }

    /** Created lazily, as a refused request seldom needs it. */
    private CallerIdentity identity() {
      if (identity == null) {
        identity = new CallerIdentity(request, route.settings.ignored());
      }
      return identity;
    }

    private RequestSnapshot snapshot() {
      return new RequestSnapshot(route, url, identity(), owner);
    }

    /** For a request that goes on to the application. Null if it can fill no entry. */
    public @Nullable AnswerCheck answerCheck() {
      return request.method().equals("GET")
              && !Cacheability.words(identity().headers("cache-control")).contains("no-store")
          ? new AnswerCheck(snapshot(), cache.time.steady())
          : null;
    }

    /** For a request that has an {@link #answerCheck}: a copy of its response, if one is due. */
    public @Nullable Copy copy() {
      long now = cache.time.steady();
      CacheEntry known = forOwner(now);
      if (known == null) {
        CacheEntry general = forAnyone(route.settings.hasShared(), now);
        // A caller without an entry of its own still needs one, unless the response is public.
        boolean isEnough =
            general != null && (owner == null || general.audience == Audience.PUBLIC);
        known = isEnough ? general : null;
      }
      if (known != null && (known.variant.isLegacy || !isUsable(known, now))) {
        known = null;
      }
      if (cache.tooLarge.contains(url, now)
          || (known != null && !known.throttle.tryAcquire(now, route.refresh))) {
        return null;
      }
      return new Copy(snapshot(), known, now);
    }
  }
}
