package dev.weir.websocket;

import jakarta.websocket.RemoteEndpoint;
import jakarta.websocket.SendHandler;
import jakarta.websocket.SendResult;
import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Sends the application's messages and Weir's warnings on one socket. It tells the {@link SendLock}
 * where each message begins and ends, in all the ways to send one: blocking or not, whole, in parts
 * or as a stream.
 */
final class MessageSender {
  private final RemoteEndpoint.Basic basic;
  private final RemoteEndpoint.Async async;
  private final SendLock lock = new SendLock();

  MessageSender(RemoteEndpoint.Basic basic, RemoteEndpoint.Async async) {
    this.basic = basic;
    this.async = async;
  }

  /**
   * Blocks the reading thread, so nothing more is read from a client that does not read its
   * warnings.
   */
  void warn(String text) {
    warnBlocking(lock.offer(text));
  }

  void close() {
    lock.close();
  }

  private void warnBlocking(@Nullable String warning) {
    if (warning != null) {
      try {
        basic.sendText(warning);
      } catch (IOException | RuntimeException e) {
        // The container reports a broken connection itself.
      } finally {
        lock.warningSent();
      }
    }
  }

  /** For a container's callback, which must not block. */
  private void warnAsync(@Nullable String warning) {
    if (warning != null) {
      lock.releaseThread();
      try {
        async.sendText(warning, result -> lock.warningSent());
      } catch (RuntimeException e) {
        lock.warningSent();
      }
    }
  }

  @Nullable Object callBasic(Method method, Object[] arguments) {
    String name = method.getName();
    if (!isMessage(name) && !name.startsWith("getSend")) {
      return Invocations.invoke(method, basic, arguments);
    }
    lock.begin();
    Object result = null;
    try {
      result = Invocations.invoke(method, basic, arguments);
      lock.setBetweenParts(arguments.length == 2 && arguments[1].equals(false));
    } finally {
      if (result == null) {
        warnBlocking(lock.end());
      }
    }
    if (result instanceof Writer writer) {
      return watched(writer);
    }
    return result instanceof OutputStream stream ? watched(stream) : null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it as a Future.
  @Nullable Object callAsync(Method method, Object[] arguments) {
    if (!isMessage(method.getName())) {
      return Invocations.invoke(method, async, arguments);
    }
    if (arguments.length == 2) {
      send(method.getName(), arguments[0], (SendHandler) arguments[1]);
      return null;
    }
    var sent = new CompletableFuture<@Nullable Void>();
    send(
        method.getName(),
        arguments[0],
        result -> {
          if (result.isOK()) {
            sent.complete(null);
          } else {
            sent.completeExceptionally(result.getException());
          }
        });
    return sent;
  }

  private static boolean isMessage(String method) {
    return method.equals("sendText") || method.equals("sendBinary") || method.equals("sendObject");
  }

  private void send(String method, @Nullable Object message, @Nullable SendHandler handler) {
    if (message == null || handler == null) {
      throw new IllegalArgumentException(method + " takes no null");
    }
    var hasEnded = new AtomicBoolean();
    Runnable end = () -> warnAsync(hasEnded.getAndSet(true) ? null : lock.end());
    SendHandler watched =
        result -> {
          end.run();
          handler.onResult(result);
        };
    Runnable later =
        () -> {
          try {
            start(method, message, watched);
          } catch (RuntimeException e) {
            watched.onResult(new SendResult(e));
          }
        };
    if (lock.beginOrQueue(later)) {
      try {
        start(method, message, watched);
      } catch (RuntimeException e) {
        end.run();
        throw e;
      }
    }
  }

  private void start(String method, Object message, SendHandler handler) {
    switch (method) {
      case "sendText" -> async.sendText((String) message, handler);
      case "sendBinary" -> async.sendBinary((ByteBuffer) message, handler);
      default -> async.sendObject(message, handler);
    }
  }

  private Writer watched(Writer writer) {
    Closeable end = closeAndEndSend(writer);
    return new FilterWriter(writer) {
      @Override
      public void close() throws IOException {
        end.close();
      }
    };
  }

  private OutputStream watched(OutputStream stream) {
    Closeable end = closeAndEndSend(stream);
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        end.close();
      }
    };
  }

  private Closeable closeAndEndSend(Closeable stream) {
    var hasEnded = new AtomicBoolean();
    return () -> {
      try {
        stream.close();
      } finally {
        warnBlocking(hasEnded.getAndSet(true) ? null : lock.end());
      }
    };
  }
}
