package dev.weir.cache;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.internal.Caller;
import dev.weir.store.Store;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One request's use of one rule's cache: it finds an entry to replay, or starts a new one. */
public final class CacheLookup {
  private final RuleCache rule;
  private final Cache cache;
  private final Caller caller;
  private final Request request;
  private final String url;
  private final @Nullable String owner;
  private final Store store;
  private @Nullable CallerIdentity identity;
  private int failure;
  private boolean hasFetched;

  CacheLookup(RuleCache rule, Caller caller, String client, Store store) {
    this.rule = rule;
    this.cache = rule.cache;
    this.caller = caller;
    this.request = caller.request();
    this.url = rule.urls.of(request);
    this.store = store;
    this.owner = rule.settings.hasOwn() ? identity().fingerprint(caller, rule.scope, client) : null;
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
    if (!isUsable(entry, now)
        && remote != null
        && !hasFetched
        && remote.fetch(url, caller.client(), store, now)) {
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
    if (newest == null) {
      return null;
    }
    if (!newest.users.isFull() && newest.users.add(caller.client()) && cache.remote != null) {
      cache.remote.putLater(url, caller.client());
    }
    return newest.markUsed();
  }

  private boolean serves(CacheEntry entry, long now) {
    return now - entry.createdAt <= rule.maxStale
        && entry.scope.equals(rule.scope)
        && entry.variant.matches(request, cache.storeHash)
        && (entry.audience != Audience.UNVERIFIED || seemsAnonymous(entry));
  }

  /** An unverified entry may be personal, so any sign that callers are identified rules it out. */
  private boolean seemsAnonymous(CacheEntry entry) {
    return !rule.identifiesCallers && identity().isAnonymousExcept(entry.variant.names);
  }

  /** Created lazily, as a refused request seldom needs it. */
  private CallerIdentity identity() {
    if (identity == null) {
      identity = new CallerIdentity(request, rule.settings.ignored());
    }
    return identity;
  }

  private RequestSnapshot snapshot() {
    return new RequestSnapshot(rule, url, identity(), caller.client(), owner);
  }

  /** For a request that goes on to the application. Null if it can fill no entry. */
  public @Nullable WithdrawalCheck withdrawalCheck() {
    return request.method().equals("GET")
            && !Cacheability.words(identity().headers("cache-control")).contains("no-store")
        ? new WithdrawalCheck(snapshot(), cache.time.steady())
        : null;
  }

  /**
   * For a request that has a {@link #withdrawalCheck}: starts to record its response, unless the
   * entry was refreshed just now.
   */
  public @Nullable PendingEntry startEntry() {
    long now = cache.time.steady();
    CacheEntry known = forOwner(now);
    if (known == null) {
      CacheEntry general = forAnyone(rule.settings.hasShared(), now);
      // A caller without an entry of its own still needs one, unless the response is public.
      boolean isEnough = general != null && (owner == null || general.audience == Audience.PUBLIC);
      known = isEnough ? general : null;
    }
    if (known != null && (known.variant.isLegacy || !isUsable(known, now))) {
      known = null;
    }
    String client = caller.client();
    if (cache.tooLarge.contains(url, client, now)
        || (known != null
            && !known.throttle.tryAcquire(client, now - known.createdAt, now, rule.refresh))) {
      return null;
    }
    return new PendingEntry(snapshot(), known, now);
  }
}
