package dev.weir;

import java.time.Duration;

/** The answer to {@link Limiter#tryAcquire}. Of several limits, it describes the tightest. */
public interface Decision {
  /** The {@link #retryAfter()} of a call that can never pass: about 292 years. */
  Duration NEVER = Duration.ofNanos(Long.MAX_VALUE);

  /** Whether the caller may go on. A refused call has taken nothing. */
  boolean allowed();

  /** The most permits at once; {@link Long#MAX_VALUE} where the call passed uncounted. */
  long limit();

  /** The permits left now; {@link Long#MAX_VALUE} where the call passed uncounted. */
  long remaining();

  /** How long until the same call passes, if nobody else takes the permits: zero if it did. */
  Duration retryAfter();

  /** How long until the allowance is whole again. */
  Duration resetAfter();
}
