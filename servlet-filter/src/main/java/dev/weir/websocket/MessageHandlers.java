package dev.weir.websocket;

import jakarta.websocket.MessageHandler;
import jakarta.websocket.MessageHandler.Partial;
import jakarta.websocket.MessageHandler.Whole;
import jakarta.websocket.PongMessage;
import jakarta.websocket.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * The application's message handlers on one connection, each wrapped so that it gets only the
 * messages that the limits admit.
 */
final class MessageHandlers {
  private final Session session;
  private final BooleanSupplier admits;

  /** The application's handlers, by the wrappers that the container holds. */
  private final Map<MessageHandler, MessageHandler> handlers = new ConcurrentHashMap<>(2);

  private volatile boolean hasHandlerThrown;

  MessageHandlers(Session session, BooleanSupplier admits) {
    this.session = session;
    this.admits = admits;
  }

  /** Does what any of the session's {@code addMessageHandler} methods would. */
  @SuppressWarnings("unchecked")
  void add(Method method, Object[] arguments) {
    var handler = (MessageHandler) arguments[arguments.length - 1];
    boolean isTyped = arguments.length == 2;
    boolean isWhole =
        isTyped ? method.getParameterTypes()[1].equals(Whole.class) : handler instanceof Whole;
    var type =
        (Class<Object>)
            (isTyped
                ? arguments[0]
                : MessageTypes.argument(handler.getClass(), isWhole ? Whole.class : Partial.class));
    if (type == null) {
      throw new IllegalStateException(
          handler.getClass().getName()
              + " does not say what it handles. Use addMessageHandler(Class, handler).");
    }
    if (isWhole) {
      var original = (Whole<Object>) handler;
      Whole<Object> checked =
          PongMessage.class.equals(type) ? original : new CheckedWhole(original);
      session.addMessageHandler(type, checked);
    } else {
      session.addMessageHandler(type, new CheckedParts((Partial<Object>) handler));
    }
    // Tomcat wraps a handler whose messages it converts, and removes it only by that wrapper.
    session.getMessageHandlers().forEach(registered -> handlers.putIfAbsent(registered, handler));
  }

  void remove(MessageHandler handler) {
    handlers.forEach(
        (registered, original) -> {
          if (original.equals(handler)) {
            session.removeMessageHandler(registered);
            handlers.remove(registered);
          }
        });
  }

  Set<MessageHandler> handlers() {
    return Set.copyOf(handlers.values());
  }

  void destroyDecoders() {
    handlers.keySet().forEach(ContainerQuirks::destroyDecoders);
  }

  /** Whether a handler has thrown since the last call. If so, its message has been counted. */
  boolean hasHandlerThrown() {
    boolean has = hasHandlerThrown;
    hasHandlerThrown = false;
    return has;
  }

  /** Reads a refused stream to its end, or the next message could not be read. */
  private static void skip(Object message) {
    try {
      if (message instanceof InputStream bytes) {
        bytes.transferTo(OutputStream.nullOutputStream());
      } else if (message instanceof Reader text) {
        text.transferTo(Writer.nullWriter());
      }
    } catch (IOException e) {
      // The container reports a broken connection itself.
    }
  }

  /** Public, since containers call handlers by reflection. */
  public final class CheckedWhole implements Whole<Object> {
    private final Whole<Object> original;

    CheckedWhole(Whole<Object> original) {
      this.original = original;
    }

    @Override
    public void onMessage(Object message) {
      if (!admits.getAsBoolean()) {
        skip(message);
        return;
      }
      try {
        original.onMessage(message);
      } catch (Exception e) {
        hasHandlerThrown = true;
        throw e;
      }
    }
  }

  /** A message is decided at its first part. */
  public final class CheckedParts implements Partial<Object> {
    private final Partial<Object> original;
    private boolean isFirst = true;
    private boolean isAdmitted;

    CheckedParts(Partial<Object> original) {
      this.original = original;
    }

    @Override
    public void onMessage(Object part, boolean isLast) {
      if (isFirst) {
        isAdmitted = admits.getAsBoolean();
      }
      isFirst = isLast;
      if (isAdmitted) {
        original.onMessage(part, isLast);
      }
    }
  }
}
