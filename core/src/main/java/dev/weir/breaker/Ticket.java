package dev.weir.breaker;

/** A call that a breaker has let through. It counts only in the state that let it through. */
public interface Ticket {

  /** To be called exactly once. */
  void end(Result result);

  /** Whether the call is timed, so that {@link #answering} matters. */
  default boolean isTimed() {
    return false;
  }

  /** The first byte of the answer is there, so a slow reader is not taken for a slow service. */
  default void answering() {}

  /** Stops the call's time while it waits for its caller's upload, or lets it run again. */
  default void pause(boolean isPaused) {}
}
