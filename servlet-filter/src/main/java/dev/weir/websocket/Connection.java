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

/**
 * One open socket. It checks each message against the limits, and warns or closes. The application
 * gets a proxy of the session, which wraps its handlers and its sends.
 */
final class Connection {
  /**
   * By the container's session, so that a broadcast to {@code getOpenSessions} uses the proxies
   * too.
   */
  private static final Map<Session, Session> PROXIES = new ConcurrentHashMap<>();

  private final Session session;
  private final MessageLimiter limiter;
  private final Function<Refusal, @Nullable String> warnings;
  private final MessageHandlers handlers;
  private final MessageSender sender;
  private final RemoteEndpoint.Basic basic;
  private final RemoteEndpoint.Async async;
  private final Session proxy;

  private volatile boolean hasEnded;

  /** The wait in the last warning, unless a message has passed since. */
  private volatile @Nullable Object lastWarnedWait;

  Connection(
      Session session, MessageLimiter limiter, Function<Refusal, @Nullable String> warnings) {
    this.session = session;
    this.limiter = limiter;
    this.warnings = warnings;
    this.handlers = new MessageHandlers(session, this::admits);
    this.sender = new MessageSender(session.getBasicRemote(), session.getAsyncRemote());
    this.basic = Invocations.proxy(RemoteEndpoint.Basic.class, sender::callBasic);
    this.async = Invocations.proxy(RemoteEndpoint.Async.class, sender::callAsync);
    this.proxy = Invocations.proxy(Session.class, this::call);
    PROXIES.put(session, proxy);
  }

  Session proxy() {
    return proxy;
  }

  private @Nullable Object call(Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "getBasicRemote" -> basic;
      case "getAsyncRemote" -> async;
      case "getMessageHandlers" -> handlers.handlers();
      case "addMessageHandler" -> {
        handlers.add(method, arguments);
        yield null;
      }
      case "removeMessageHandler" -> {
        handlers.remove((MessageHandler) arguments[0]);
        yield null;
      }
      case "getOpenSessions" ->
          session.getOpenSessions().stream()
              .map(other -> PROXIES.getOrDefault(other, other))
              .collect(Collectors.toSet());
      default -> Invocations.invoke(method, session, arguments);
    };
  }

  /** A message that its decoder failed on reaches no handler, and must not be free for that. */
  boolean admitsError(Throwable thrown) {
    boolean isUndecoded =
        thrown instanceof DecodeException || thrown.getCause() instanceof DecodeException;
    return handlers.hasHandlerThrown() || !isUndecoded || hasEnded || admits();
  }

  private boolean admits() {
    if (hasEnded) {
      return false; // Its close is under way.
    }
    Refusal refusal = limiter.message();
    if (refusal == null) {
      if (lastWarnedWait != null) {
        lastWarnedWait = null;
      }
      return true;
    }
    if (refusal.cause() == Refusal.Cause.BAN) {
      String length =
          refusal.retryAfter().map(wait -> " for " + wait.toSeconds() + " s").orElse("");
      end(CloseCodes.VIOLATED_POLICY, "Banned" + length);
    } else if (!refusal.retryAfter().equals(lastWarnedWait)) {
      lastWarnedWait = refusal.retryAfter();
      String warning = warnings.apply(refusal);
      if (warning != null) {
        sender.warn(warning);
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
    PROXIES.remove(session);
    sender.close();
    limiter.end();
  }

  void destroyDecoders() {
    handlers.destroyDecoders();
  }

  static void close(Session session, CloseCode code, String reason) {
    try {
      session.close(new CloseReason(code, reason));
    } catch (IOException e) {
      // A socket that takes no close frame is as good as closed.
    }
  }
}
