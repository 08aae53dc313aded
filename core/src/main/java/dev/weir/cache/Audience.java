package dev.weir.cache;

/** Whom an entry is for. */
enum Audience {
  /** The caller who got it. */
  OWNER,
  /** Anyone, for as long as the rule says {@code shared-cache}. */
  SHARED,
  /** Anyone, says version 0.1, which took a caller with a cookie or an API key for nobody. */
  UNVERIFIED,
  /** Anyone, since the application has said so. */
  PUBLIC
}
