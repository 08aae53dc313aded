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

/** An application's cached responses, and the ways that requests take to them. */
public final class Cache {
  private static final Set<String> READS =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "SEARCH", "REPORT", "PROPFIND");

  /** The sources that show that a rule's callers have names. */
  private static final Set<String> NAMES =
      Set.of("user", "session", "header", "cookie", "attribute", "class");

  /** A hot URL is copied this often, or ten times in {@code max-stale} if that is more. */
  private static final long REFRESH_MICROS = 1_000_000;

  final Memory memory = new Memory();
  final Lately tooLarge = new Lately(REFRESH_MICROS);
  final @Nullable Shelving shelving;
  final UnaryOperator<String> disguise;
  final Time time;

  /** By rule, over all reloads. */
  private final Map<String, Complaint> complaints = new ConcurrentHashMap<>();

  private volatile List<Route> routes = List.of();

  /** {@code disguise} turns a text into what the store may see. */
  public Cache(Store store, UnaryOperator<String> disguise, Time time) {
    this.disguise = disguise;
    this.time = time;
    this.shelving = store.shelves() == null ? null : new Shelving(store, memory, disguise, time);
  }

  /** Goes by these settings and rules from now on. */
  public void use(Settings settings, List<RuleDefinition> rules) {
    List<Route> cached = rules.stream().filter(r -> r.cache() != null).map(this::route).toList();
    long life = cached.stream().mapToLong(route -> route.maxStale).max().orElse(0);
    memory.bound(cached.isEmpty() ? 0 : settings.cacheSize(), settings.cacheEntrySize(), life);
    routes = cached;
  }

  /** What a rule that has a cache needs for its requests. */
  public Route route(RuleDefinition rule) {
    return new Route(this, rule);
  }

  /** What must hear of this request's status, if it is a write and any rule has a cache. */
  public @Nullable Write write(Request request) {
    List<Route> routes = this.routes;
    if (routes.isEmpty() || READS.contains(request.method())) {
      return null;
    }
    // Each rule has its own idea of the URL. Only a write on its paths is worth a call to the
    // store.
    Map<String, Boolean> urls = new HashMap<>();
    String path = request.path();
    routes.forEach(r -> urls.merge(r.urls.of(request), r.reach.covers(path), Boolean::logicalOr));
    return new Write(urls);
  }

  /** A request that drops the entries of its URL if it succeeds. */
  public final class Write {
    private final Map<String, Boolean> urls;

    private Write(Map<String, Boolean> urls) {
      this.urls = urls;
    }

    public boolean mayHaveEntries() {
      return urls.containsValue(true) || urls.keySet().stream().anyMatch(memory::has);
    }

    /** A 307 or 308, as from the step {@code redirect}, asks for the write to be sent elsewhere. */
    public void hear(int status) {
      if (status >= 200 && status < 307) {
        urls.forEach(Cache.this::drop);
      }
    }
  }

  private void drop(String url, boolean mayBeShelved) {
    if (shelving != null && (mayBeShelved || memory.has(url))) {
      shelving.drop(url);
    }
    memory.drop(url);
  }

  void withdraw(Withdrawal withdrawal) {
    String url = withdrawal.url;
    List<Entry> dropped = new ArrayList<>();
    for (Entry entry : memory.common(url)) {
      if (withdrawal.covers(entry)) {
        dropped.add(entry);
      }
    }
    // Most answers are a plain 200, which can only replace a public entry.
    boolean isPlain = withdrawal.reason == Withdrawal.Reason.NOT_PUBLIC;
    if (!isPlain && (!dropped.isEmpty() || withdrawal.isForAll())) {
      memory.withdrawCopies(url, null);
      // One may have been kept since the first look.
      Stream.of(memory.common(url)).filter(withdrawal::covers).forEach(dropped::add);
    }
    String owner = withdrawal.owner();
    if (owner != null) {
      memory.withdrawCopies(url, owner);
      Stream.ofNullable(memory.own(url, owner)).forEach(dropped::add);
    }
    dropped.forEach(memory::remove);
    if (shelving != null && !(isPlain && dropped.isEmpty())) {
      shelving.withdraw(withdrawal, dropped);
    }
  }

  public void close() {
    if (shelving != null) {
      shelving.close();
    }
    memory.bound(0, 0, 0);
  }

  /** One rule's part. */
  public static final class Route {
    final Cache cache;
    final CacheSettings settings;
    final Complaint complaint;
    final long maxStale;
    final long refresh;

    /** Entries serve only the rule that kept them, and only while it reads URLs in the same way. */
    final String scope;

    private final Urls urls;
    private final Reach reach;
    private final boolean countsByName;

    private Route(Cache cache, RuleDefinition rule) {
      this.cache = cache;
      settings = Objects.requireNonNull(rule.cache());
      complaint = cache.complaints.computeIfAbsent(rule.name(), n -> new Complaint(rule.title()));
      maxStale = TimeUnit.MICROSECONDS.convert(settings.maxStale());
      refresh = Math.min(REFRESH_MICROS, maxStale / 10);
      scope = Keys.hash(rule.name() + "\n" + new TreeSet<>(settings.ignored().items()));
      urls = new Urls(settings.ignored());
      reach = new Reach(rule.match());
      countsByName = rule.by().stream().anyMatch(source -> NAMES.contains(source.kind()));
    }

    /** Null for a request that can be neither kept nor answered. */
    public @Nullable Visit visit(Caller caller, String client, Store store) {
      Request request = caller.request();
      String method = request.method();
      if (!(method.equals("GET") || method.equals("HEAD"))
          || hasBody(request)
          || request.header("X-HTTP-Method-Override") != null) {
        return null;
      }
      Asker asker = settings.hasOwn() ? new Asker(request, settings.ignored()) : null;
      String owner = asker == null ? null : asker.fingerprint(caller, scope, client);
      return new Visit(this, request, urls.of(request), asker, owner, store);
    }

    /** The response may depend on it, and it is no part of any key. */
    private static boolean hasBody(Request request) {
      String length = request.header("Content-Length");
      return (length != null && !length.equals("0")) || request.header("Transfer-Encoding") != null;
    }
  }

  /** One request under one rule. */
  public static final class Visit {
    private final Route route;
    private final Cache cache;
    private final Request request;
    private final String url;
    private final @Nullable String owner;
    private final Store store;
    private @Nullable Asker asker;
    private int failure;
    private boolean hasFetched;

    private Visit(
        Route route,
        Request request,
        String url,
        @Nullable Asker asker,
        @Nullable String owner,
        Store store) {
      this.route = route;
      this.cache = route.cache;
      this.request = request;
      this.url = url;
      this.asker = asker;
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
      Entry entry = current(isShared, now);
      Shelving shelving = cache.shelving;
      if (!isGood(entry, now)
          && shelving != null
          && !hasFetched
          && shelving.fetch(url, store, now)) {
        hasFetched = true;
        entry = current(isShared, now);
        if (!isGood(entry, now)) {
          shelving.missed(url, now);
        }
      }
      // An older entry is no way out where the newest may not be sent.
      return entry == null || !entry.freshness.allows(now - entry.born, request)
          ? Optional.empty()
          : Optional.of(entry.reply(now, failure));
    }

    private static boolean isGood(@Nullable Entry entry, long now) {
      return entry != null && entry.freshness.allows(now - entry.born);
    }

    /** The newest entry that no write or withdrawal on another node has overtaken. */
    private @Nullable Entry current(boolean isShared, long now) {
      Shelving shelving = cache.shelving;
      Entry entry = newest(isShared, now);
      while (entry != null && shelving != null && shelving.isOutdated(entry, store, now)) {
        cache.memory.remove(entry);
        entry = newest(isShared, now);
      }
      return entry;
    }

    private @Nullable Entry newest(boolean isShared, long now) {
      Entry own = isShared ? null : own(now);
      Entry common = common(isShared, now);
      return own == null || (common != null && common.born > own.born) ? common : own;
    }

    private @Nullable Entry own(long now) {
      Entry entry = owner == null ? null : cache.memory.own(url, owner);
      return entry != null && serves(entry, now) ? entry.used() : null;
    }

    private @Nullable Entry common(boolean isShared, long now) {
      Entry newest = null;
      for (Entry entry : cache.memory.common(url)) {
        if ((isShared || entry.audience == Audience.PUBLIC)
            && (newest == null || entry.born >= newest.born)
            && serves(entry, now)) {
          newest = entry;
        }
      }
      return newest == null ? null : newest.used();
    }

    private boolean serves(Entry entry, long now) {
      return now - entry.born <= route.maxStale
          && entry.scope.equals(route.scope)
          && entry.variant.suits(request, cache.disguise)
          && (entry.audience != Audience.UNVERIFIED || seemsAnonymous(entry));
    }

    /** Nothing tells whom such an entry was made for, so any sign of named callers rules it out. */
    private boolean seemsAnonymous(Entry entry) {
      return !route.countsByName && asker().isAnonymousBut(entry.variant.names);
    }

    /** Made late where it can be, as a refused request seldom needs it. */
    private Asker asker() {
      if (asker == null) {
        asker = new Asker(request, route.settings.ignored());
      }
      return asker;
    }

    /** For a request that goes on to the application. Null if it can fill no entry. */
    public @Nullable AnswerCheck answerCheck() {
      return request.method().equals("GET")
              && !Terms.words(asker().headers("cache-control")).contains("no-store")
          ? new AnswerCheck(route, url, asker(), owner, cache.time.steady())
          : null;
    }

    /** For a request that has an {@link #answerCheck}: a copy of its response, if one is due. */
    public @Nullable Copy copy() {
      long now = cache.time.steady();
      Entry known = own(now);
      if (known == null) {
        Entry common = common(route.settings.hasShared(), now);
        // A caller without an entry of its own still needs one, unless the response is public.
        boolean isEnough = common != null && (owner == null || common.audience == Audience.PUBLIC);
        known = isEnough ? common : null;
      }
      if (known != null && (known.variant.isLegacy || !isGood(known, now))) {
        known = null;
      }
      if (cache.tooLarge.has(url, now) || (known != null && !known.pace.take(now, route.refresh))) {
        return null;
      }
      return new Copy(route, url, asker(), owner, known, now);
    }
  }
}
