package dev.weir.rule;

/** A family of response headers that describe the limits. */
public enum HeaderStyle {
  /** {@code X-RateLimit-Limit}, {@code -Remaining} and {@code -Reset}. */
  X_RATELIMIT,
  /** {@code RateLimit-Policy} and {@code RateLimit}. */
  IETF
}
