package dev.weir.cache;

/** Whom an entry is for. */
enum Audience {
  /** The caller who got it. */
  OWNER,
  /** Anyone, for as long as the rule says {@code shared-cache}. */
  SHARED,
  /** Anyone, since the application has said so. */
  PUBLIC
}
