package dev.weir.websocket;

import dev.weir.http.Refusal;
import dev.weir.spi.MessageLimiter;
import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCode;
import jakarta.websocket.CloseReason.CloseCodes;
import jakarta.websocket.DecodeException;
import jakarta.websocket.MessageHandler;
import jakarta.websocket.RemoteEndpoint;
import jakarta.websocket.Session;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One open socket: what becomes of its messages, and the session that the application is shown. */
final class Connection {
  /** So that a broadcast to {@code getOpenSessions} takes turns with the warnings too. */
  private static final Map<Session, Session> VIEWS = new ConcurrentHashMap<>();

  private final Session session;
  private final MessageLimiter limiter;
  private final Function<Refusal, @Nullable String> warnings;
  private final Inbox inbox;
  private final Outbox outbox;
  private final RemoteEndpoint.Basic basic;
  private final RemoteEndpoint.Async async;
  private final Session view;

  private volatile boolean hasEnded;

  /** The wait in the last warning, unless a message has passed since. */
  private volatile @Nullable Object warnedOf;

  Connection(
      Session session, MessageLimiter limiter, Function<Refusal, @Nullable String> warnings) {
    this.session = session;
    this.limiter = limiter;
    this.warnings = warnings;
    this.inbox = new Inbox(session, this::admits);
    this.outbox = new Outbox(session.getBasicRemote(), session.getAsyncRemote());
    this.basic = Calls.proxy(RemoteEndpoint.Basic.class, outbox::callBasic);
    this.async = Calls.proxy(RemoteEndpoint.Async.class, outbox::callAsync);
    this.view = Calls.proxy(Session.class, this::call);
    VIEWS.put(session, view);
  }

  Session view() {
    return view;
  }

  private @Nullable Object call(Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "getBasicRemote" -> basic;
      case "getAsyncRemote" -> async;
      case "getMessageHandlers" -> inbox.handlers();
      case "addMessageHandler" -> {
        inbox.add(method, arguments);
        yield null;
      }
      case "removeMessageHandler" -> {
        inbox.remove((MessageHandler) arguments[0]);
        yield null;
      }
      case "getOpenSessions" ->
          session.getOpenSessions().stream()
              .map(other -> VIEWS.getOrDefault(other, other))
              .collect(Collectors.toSet());
      default -> Calls.invoke(method, session, arguments);
    };
  }

  /** A message that its decoder failed on reaches no handler, and must not be free for that. */
  boolean admitsError(Throwable thrown) {
    boolean isUndecoded =
        thrown instanceof DecodeException || thrown.getCause() instanceof DecodeException;
    return inbox.hasHandlerThrown() || !isUndecoded || hasEnded || admits();
  }

  private boolean admits() {
    if (hasEnded) {
      return false; // Its close is under way.
    }
    Refusal refusal = limiter.message();
    if (refusal == null) {
      if (warnedOf != null) {
        warnedOf = null;
      }
      return true;
    }
    if (refusal.cause() == Refusal.Cause.BAN) {
      String length =
          refusal.retryAfter().map(wait -> " for " + wait.toSeconds() + " s").orElse("");
      end(CloseCodes.VIOLATED_POLICY, "Banned" + length);
    } else if (!refusal.retryAfter().equals(warnedOf)) {
      warnedOf = refusal.retryAfter();
      String warning = warnings.apply(refusal);
      if (warning != null) {
        outbox.warn(warning);
      }
    }
    return false;
  }

  void end(CloseCode code, String reason) {
    end();
    close(session, code, reason);
  }

  void end() {
    hasEnded = true;
    VIEWS.remove(session);
    outbox.close();
    limiter.end();
  }

  void destroyDecoders() {
    inbox.destroyDecoders();
  }

  static void close(Session session, CloseCode code, String reason) {
    try {
      session.close(new CloseReason(code, reason));
    } catch (IOException e) {
      // A socket that takes no close frame is as good as closed.
    }
  }
}
