package dev.weir.cache;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A response that says that a page is gone or has become restricted, so that its cached entries
 * must go. It covers only the entries that the same request could have filled, or one wrong
 * password would empty the cache.
 *
 * @param at in steady time
 */
record PageWithdrawal(RequestSnapshot request, Reason reason, long at) {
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

    static @Nullable Reason of(Cacheability cacheability) {
      if (cacheability.whyReplayForbidden() != null) {
        return WITHHELD;
      }
      return cacheability.isPrivate() ? PRIVATE : cacheability.isPublic() ? null : NOT_PUBLIC;
    }
  }

  String url() {
    return request.url();
  }

  String client() {
    return request.client();
  }

  /** The caller whose own entry it withdraws, if any. */
  @Nullable String owner() {
    return reason == Reason.PRIVATE || reason == Reason.NOT_PUBLIC ? null : request.owner();
  }

  /** Whether it withdraws any entry for anyone that varies by nothing. */
  boolean isForAll() {
    return reason != Reason.NOT_PUBLIC && request.identity().isAnonymousExcept(List.of());
  }

  /** Whether it withdraws this entry, which must be of the same URL and for anyone. */
  boolean covers(CacheEntry entry) {
    CallerIdentity identity = request.identity();
    if ((reason == Reason.NOT_PUBLIC && entry.audience != Audience.PUBLIC)
        || !entry.scope.equals(scope())
        || !entry.variant.matches(identity::headers, request.rule().cache.storeHash)) {
      return false;
    }
    if (identity.isAnonymousExcept(entry.variant.names)) {
      return true;
    }
    // Any request can fill a public entry. But many pages are public only until the caller signs
    // in, and tokens expire all day. So unless the page is gone, the request must show no
    // identifier that the entry's own request lacked.
    return entry.audience != Audience.SHARED
        && (reason == Reason.GONE
            || (reason != Reason.UNAUTHENTICATED
                && (identity.identifierBits(entry.variant.names) & ~entry.identifierBits) == 0));
  }

  String scope() {
    return request.rule().scope;
  }

  /** Its rough size in characters. */
  long size() {
    return 500 + url().length() + request.identity().size();
  }
}
