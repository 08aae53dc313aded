package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Sender;
import dev.weir.breaker.Sender.Kind;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whose request it is, for its breakers: the signed-in user's, or else the address's.
 *
 * <p>Asking for the user may load a session or check a password, and in front of the sign-in finds
 * none. So while all is well a request goes by its address, and the front end shows it again if it
 * fails. Once a breaker {@linkplain Breaker#needsSender needs to know}, each request is awaited
 * behind the sign-in, and may still be refused there.
 */
final class SenderLookup {
  private volatile Sender sender;
  private volatile boolean hasPassedSignIn;
  private boolean isAwaited;

  SenderLookup(String address) {
    sender = new Sender(Kind.ADDRESS_SO_FAR, address);
  }

  Sender sender() {
    return sender;
  }

  private boolean isKnown() {
    return sender.kind() != Kind.ADDRESS_SO_FAR;
  }

  boolean isAwaited() {
    return isAwaited && !isKnown();
  }

  void passedSignIn() {
    hasPassedSignIn = true;
  }

  /** For a breaker that is about to decide. */
  void askOrAwait(Request request) {
    if (!isAwaited || hasPassedSignIn) {
      ask(request);
      isAwaited = true;
    }
  }

  /** For a request that has been answered on its way to the sign-in. */
  void stopWaiting() {
    isAwaited = false;
  }

  void ask(Request request) {
    if (sender.isAddress()) {
      String user = userOf(request);
      if (user != null) {
        sender = new Sender(Kind.USER, Keys.of(user), sender.name());
      } else if (hasPassedSignIn) {
        sender = new Sender(Kind.ADDRESS, sender.name());
      }
    }
  }

  private static @Nullable String userOf(Request request) {
    try {
      return request.user();
    } catch (RuntimeException e) {
      return null; // No rule has asked for the user, so the request must not fail for that.
    }
  }
}
