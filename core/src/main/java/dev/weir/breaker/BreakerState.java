package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/** One spell of a breaker's being closed, open or half-open. */
interface BreakerState {

  /** What an operator is told of it. */
  String word();

  /** Acts on what is due by now, which may move the breaker on. There is no timer to do that. */
  void catchUp();

  /** Lets a call through, or not. */
  @Nullable BreakerCall enter();

  /** Microseconds until a call may get through; 0 if one would now. */
  long refusesFor();
}
