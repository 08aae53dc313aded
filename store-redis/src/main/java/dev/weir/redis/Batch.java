package dev.weir.redis;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Calls of one slot that share one run of a script. With none, it is a heartbeat. */
interface Batch<C extends ScriptCall<?>> {
  List<C> calls();

  /** Adds the call if it can share the run, as the first always can. */
  boolean add(C call);

  /** {@code now} is a guess at Redis's time. */
  ScriptRunner.Run encode(long now);

  /** The most bytes that the reply can have. */
  default int replyBytes() {
    return Integer.MAX_VALUE;
  }

  /**
   * Reports to each call, and passes it on as decided, or as not done and to be sent again.
   *
   * @param clock is told Redis's time, if the reply has it
   */
  void read(Object reply, LongConsumer clock, Consumer<C> decided, Consumer<C> again);
}
