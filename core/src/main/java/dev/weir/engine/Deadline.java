package dev.weir.engine;

import dev.weir.wait.Waiting;

/** One request's waiting, over all stages and gates. It runs from the first time it is asked. */
final class Deadline {
  private static final long NOT_YET = Long.MIN_VALUE;

  /** Longer ago than any wait, and yet safe to subtract. */
  private static final long LONG_AGO = Long.MIN_VALUE / 4;

  private final Waiting waiting;
  private long since = NOT_YET;

  Deadline(Waiting waiting) {
    this.waiting = waiting;
  }

  /** When this demand's wait is over, once {@link #left} has been asked. */
  long end(AppliedRule demand) {
    return since + demand.longestWait;
  }

  /** Leaves no time for any wait. */
  void expire() {
    since = LONG_AGO;
  }

  /** The microseconds that are left of this demand's wait. */
  long left(AppliedRule demand) {
    if (demand.longestWait == 0) {
      return 0;
    }
    long now = waiting.now();
    since = since == NOT_YET ? now : since;
    return Math.max(0, demand.longestWait - (now - since));
  }
}
