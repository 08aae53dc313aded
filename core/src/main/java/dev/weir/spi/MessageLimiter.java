package dev.weir.spi;

import dev.weir.http.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Limits one WebSocket, and keeps the slots of its handshake. After {@link Exchange#upgrade}, a
 * front end calls {@link #open}, then {@link #message} for each message, and {@link #end} in any
 * case. The other methods are optional. Safe from any thread.
 */
public interface MessageLimiter {
  /** The socket is open. False if the limiter has ended already, and the socket must be closed. */
  boolean open();

  /**
   * Takes one message through the {@code messages} limits and the bans of the handshake's rules, as
   * they are now. Null if it may pass.
   */
  @Nullable Refusal message();

  /** Gives the slots back. Only the first call counts. */
  void end();

  /** Ends in a few seconds unless it is opened, for a server that tells of no failed upgrade. */
  void endUnlessOpened();

  /** Sets the one action that follows the end. */
  void onEnd(Runnable action);

  /**
   * For a socket whose messages and close the front end will not see: whether the rules let it
   * open. It logs which rules forbid that, or count the socket as one short request.
   */
  boolean mayGoUnwatched();
}
