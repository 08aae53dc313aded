package dev.weir.breaker;

/** A call that a breaker has let through. It counts only in the state that let it through. */
public interface BreakerCall {

  /** To be called exactly once. */
  void end(CallResult result);

  /** Whether the call is timed, so that {@link #responseStarted} matters. */
  default boolean isTimed() {
    return false;
  }

  /** The response has begun. From here on, a slow reader is not mistaken for a slow service. */
  default void responseStarted() {}

  /** Stops the call's time while it waits for its caller's upload, or lets it run again. */
  default void pause(boolean isPaused) {}

  /** More is known of who has made the call. */
  default void identify(Sender sender) {}
}
