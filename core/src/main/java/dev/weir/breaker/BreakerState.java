package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/** One period in which a breaker is closed, open or half-open. */
interface BreakerState {

  /** The name that an operator sees. */
  String label();

  /** Makes any change of state that is due by now. */
  void advance();

  /** Lets a call through, or not. */
  @Nullable BreakerCall enter(@Nullable Sender sender);

  /** Microseconds until a call may get through; 0 if one would now. */
  long refusesFor();
}
