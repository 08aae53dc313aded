package dev.weir.cache;

import dev.weir.http.Outcome;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.CacheSettings;
import dev.weir.rule.Caller;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An application's cached responses, and the ways that requests take to them. */
public final class Cache {
  private static final Set<String> READS =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "SEARCH", "REPORT", "PROPFIND");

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
  public void use(Settings settings, List<Rule> rules) {
    List<Route> cached = rules.stream().filter(r -> r.cache() != null).map(this::route).toList();
    long life = cached.stream().mapToLong(route -> route.maxStale).max().orElse(0);
    memory.bound(cached.isEmpty() ? 0 : settings.cacheSize(), settings.cacheEntrySize(), life);
    routes = cached;
  }

  /** What a rule that has a cache needs for its requests. */
  public Route route(Rule rule) {
    return new Route(this, rule);
  }

  /** What must hear of this request's end, if it is a write and any rule has a cache. */
  public @Nullable Consumer<Outcome> afterWrite(Request request) {
    List<Route> routes = this.routes;
    if (routes.isEmpty() || READS.contains(request.method())) {
      return null;
    }
    // Each rule has its own idea of the URL. Only a write on its paths is worth a call to the
    // store.
    Map<String, Boolean> urls = new HashMap<>();
    String path = request.path();
    routes.forEach(r -> urls.merge(r.urls.of(request), r.reach.covers(path), Boolean::logicalOr));
    return outcome -> {
      if (hasWritten(outcome.status())) {
        urls.forEach(this::drop);
      }
    };
  }

  /** A 307 or 308, as from the step {@code redirect}, asks for the write to be sent elsewhere. */
  private static boolean hasWritten(int status) {
    return status >= 200 && status < 307;
  }

  private void drop(String url, boolean mayBeShelved) {
    if (shelving != null && (mayBeShelved || memory.has(url))) {
      shelving.drop(url);
    }
    memory.drop(url);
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

    private Route(Cache cache, Rule rule) {
      this.cache = cache;
      settings = Objects.requireNonNull(rule.cache());
      complaint = cache.complaints.computeIfAbsent(rule.name(), n -> new Complaint(rule.title()));
      maxStale = TimeUnit.MICROSECONDS.convert(settings.maxStale());
      refresh = Math.min(REFRESH_MICROS, maxStale / 10);
      scope = Keys.hash(rule.name() + "\n" + new TreeSet<>(settings.ignored()));
      urls = new Urls(settings.ignored());
      reach = new Reach(rule.match());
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
      Asker asker = settings.hasOwn() ? new Asker(request) : null;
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
    private final @Nullable Asker asker;
    private final @Nullable String owner;
    private final Store store;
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
      if (entry == null && shelving != null && !hasFetched && shelving.fetch(url, store, now)) {
        hasFetched = true;
        entry = current(isShared, now);
        if (entry == null) {
          shelving.missed(url, now);
        }
      }
      return entry == null ? Optional.empty() : Optional.of(entry.reply(now, failure));
    }

    /** The newest entry that no write on another node has overtaken. */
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
          && entry.variant.suits(request, cache.disguise);
    }

    /** For a request that goes on to the application: a copy of its response, if one is due. */
    public @Nullable Copy copy() {
      if (!request.method().equals("GET")) {
        return null;
      }
      long now = cache.time.steady();
      Entry known = own(now);
      if (known == null) {
        Entry common = common(route.settings.hasShared(), now);
        // A caller without an entry of its own still needs one, unless the response is public.
        boolean isEnough = common != null && (owner == null || common.audience == Audience.PUBLIC);
        known = isEnough ? common : null;
      }
      if (cache.tooLarge.has(url, now) || (known != null && !known.pace.take(now, route.refresh))) {
        return null;
      }
      return new Copy(route, url, asker != null ? asker : new Asker(request), owner, known, now);
    }
  }
}
