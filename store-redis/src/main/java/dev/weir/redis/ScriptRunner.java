package dev.weir.redis;

import java.util.List;

/** Runs one script on one server, for one thread at a time. */
interface ScriptRunner {

  /**
   * One run of the script.
   *
   * @param isAsking whether it follows an ASK, to a slot that is being moved here
   */
  record Run(List<byte[]> keys, List<byte[]> arguments, boolean isAsking) {}

  /** The replies to runs that have been sent. */
  interface Replies {
    /** Waits for each run's reply, or the error that Redis answered it with. */
    List<Object> get();

    /** Waits a moment at most, and says whether a lone reply of so many bytes is all there. */
    default boolean arriveWithin(int millis, int bytes) {
      return false;
    }
  }

  /** Starts the runs. None runs twice. Their replies must be read before any more are sent. */
  Replies send(List<Run> runs);

  /** Whether sending takes no time to speak of, so that a request's own thread may do it. */
  default boolean isReady() {
    return false;
  }

  /** Fails a send that has outlasted the socket's timeout. Any thread may call this. */
  default void abortStuckWrite() {}

  /** Ends what is under way. Any thread may call this. */
  default void close() {}
}
