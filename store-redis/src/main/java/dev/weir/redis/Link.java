package dev.weir.redis;

import java.util.List;

/** Runs the script on one server. */
interface Link {

  /**
   * One run of the script.
   *
   * @param isAsking whether it follows an ASK, to a slot that is being moved here
   */
  record Run(List<byte[]> keys, List<byte[]> arguments, boolean isAsking) {}

  /** Gives each run's reply, or the error that Redis answered it with. None runs twice. */
  List<Object> send(List<Run> runs);

  /** Ends what is under way. Any thread may call this. */
  default void close() {}
}
