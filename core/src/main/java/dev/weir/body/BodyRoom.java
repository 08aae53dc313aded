package dev.weir.body;

import dev.weir.http.Request;

/**
 * What the reader of one request's body asks before it uses memory or a thread. A method that
 * returns a boolean may wait for a short time, and returns false if there is still no room.
 */
public interface BodyRoom {
  /** The request attribute in which the engine leaves this. */
  String ATTRIBUTE = BodyRoom.class.getName();

  /** For a request that the application itself has handed to Weir, as to have it explained. */
  BodyRoom UNBOUNDED = new BodyRoom() {};

  static BodyRoom of(Request request) {
    return request.attribute(ATTRIBUTE) instanceof BodyRoom room ? room : UNBOUNDED;
  }

  /** Sets how many bytes are kept until the request ends. Fewer than before are always granted. */
  default boolean hold(long bytes) {
    return true;
  }

  /** Asks to wait for the client's bytes on this thread, until {@link #endWait}. */
  default boolean beginWait() {
    return true;
  }

  default void endWait() {}

  /** Asks for the memory that it takes to search so many bytes. */
  default boolean search(long bytes) {
    return true;
  }

  /** Notes that a search has found nothing for lack of room. */
  default void noteLack() {}

  /** Whether the search is for a rule that may refuse the request. */
  default boolean isEnforced() {
    return true;
  }
}
