package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.CacheSettings;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.store.Store;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The cache as one rule uses it: its settings, and its way of making keys. */
public final class RuleCache {
  /** The sources in {@code by} that show that a rule's callers are not anonymous. */
  private static final Set<String> IDENTIFYING_SOURCES =
      Set.of("user", "session", "header", "cookie", "attribute", "class");

  final Cache cache;
  final CacheSettings settings;
  final NothingCachedWarning warning;
  final long maxStale;
  final long refresh;

  /** Identifies the rule and its {@code cache-ignore}. An entry serves only its own scope. */
  final String scope;

  final UrlKeys urls;
  final RulePaths paths;
  final boolean identifiesCallers;

  RuleCache(Cache cache, RuleDefinition rule) {
    this.cache = cache;
    settings = Objects.requireNonNull(rule.cache());
    warning =
        cache.warnings.computeIfAbsent(rule.name(), n -> new NothingCachedWarning(rule.title()));
    maxStale = TimeUnit.MICROSECONDS.convert(settings.maxStale());
    refresh = Math.min(Cache.REFRESH_MICROS, maxStale / 10);
    scope = Keys.hash(rule.name() + "\n" + new TreeSet<>(settings.ignored().items()));
    urls = new UrlKeys(settings.ignored());
    paths = new RulePaths(rule.match());
    identifiesCallers =
        rule.by().stream().anyMatch(source -> IDENTIFYING_SOURCES.contains(source.kind()));
  }

  /** Returns null for a request whose response can be neither cached nor replayed. */
  public @Nullable CacheLookup lookUp(Caller caller, String client, Store store) {
    Request request = caller.request();
    String method = request.method();
    if (!(method.equals("GET") || method.equals("HEAD"))
        || hasBody(request)
        || request.header("X-HTTP-Method-Override") != null) {
      return null;
    }
    return new CacheLookup(this, caller, client, store);
  }

  /** The response may depend on the body, which is no part of the key. */
  private static boolean hasBody(Request request) {
    String length = request.header("Content-Length");
    return (length != null && !length.equals("0")) || request.header("Transfer-Encoding") != null;
  }
}
