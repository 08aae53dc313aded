package dev.weir.cache;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An answer that says that a page is gone, or is no longer for all who had it. It holds only for
 * the entries that its request could have filled, or a wrong password would empty the cache.
 */
final class Withdrawal {
  private static final Set<Integer> DENIALS = Set.of(301, 302, 303, 307, 308, 401, 403, 451);

  /** What the answer says. */
  enum Reason {
    /** A 404 or a 410. */
    GONE,
    /** A 401. */
    UNAUTHENTICATED,
    /** Another denial, a redirect, or a 200 that may not be kept. */
    WITHHELD,
    /** A 200 that is {@code private}. */
    PRIVATE,
    /** Any other 200 that is not {@code public}. */
    NOT_PUBLIC;

    static @Nullable Reason of(int status) {
      if (status == 404 || status == 410) {
        return GONE;
      }
      return status == 401 ? UNAUTHENTICATED : DENIALS.contains(status) ? WITHHELD : null;
    }

    static @Nullable Reason of(Terms terms) {
      if (terms.prohibition() != null) {
        return WITHHELD;
      }
      return terms.isPrivate() ? PRIVATE : terms.isPublic() ? null : NOT_PUBLIC;
    }
  }

  final String url;
  final Reason reason;

  /** In steady time. */
  final long at;

  private final Cache.Route route;
  private final Asker asker;
  private final @Nullable String owner;

  Withdrawal(
      Cache.Route route, String url, Asker asker, @Nullable String owner, Reason reason, long at) {
    this.route = route;
    this.url = url;
    this.asker = asker;
    this.owner = owner;
    this.reason = reason;
    this.at = at;
  }

  /** The caller whose own entry it withdraws, if any. */
  @Nullable String owner() {
    return reason == Reason.PRIVATE || reason == Reason.NOT_PUBLIC ? null : owner;
  }

  /** Whether it withdraws any entry for anyone that varies by nothing. */
  boolean isForAll() {
    return reason != Reason.NOT_PUBLIC && asker.isAnonymousBut(List.of());
  }

  /** Takes an entry of this URL that is for anyone. */
  boolean covers(Entry entry) {
    if ((reason == Reason.NOT_PUBLIC && entry.audience != Audience.PUBLIC)
        || !entry.scope.equals(route.scope)
        || !entry.variant.suits(asker::headers, route.cache.disguise)) {
      return false;
    }
    if (asker.isAnonymousBut(entry.variant.names)) {
      return true;
    }
    // Any request can fill a public entry. But many pages are public only until the caller signs
    // in, and tokens expire all day, so short of a 404 it must be like the request that did.
    return entry.audience != Audience.SHARED
        && (reason == Reason.GONE
            || (reason != Reason.UNAUTHENTICATED
                && (asker.identifierBits(entry.variant.names) & ~entry.identifierBits) == 0));
  }

  String scope() {
    return route.scope;
  }

  /** The characters that it holds, roughly. */
  long size() {
    return 500 + url.length() + asker.size();
  }
}
