package dev.weir.cache;

/** Who may be given a cache entry. */
enum Audience {
  /** The caller who got it. */
  OWNER,
  /** Anyone, for as long as the rule says {@code shared-cache}. */
  SHARED,
  /**
   * Stored by version 0.1, which took a caller with a cookie or an API key for anonymous. Only
   * anonymous callers get it.
   */
  UNVERIFIED,
  /** Anyone, since the application has said so. */
  PUBLIC
}
