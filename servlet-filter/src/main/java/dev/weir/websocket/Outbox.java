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

/** The application's sends and Weir's warnings, which go out on one socket by {@link Turns}. */
final class Outbox {
  private final RemoteEndpoint.Basic basic;
  private final RemoteEndpoint.Async async;
  private final Turns turns = new Turns();

  Outbox(RemoteEndpoint.Basic basic, RemoteEndpoint.Async async) {
    this.basic = basic;
    this.async = async;
  }

  /** It blocks the thread that reads, so a client that takes no warnings gets no more read. */
  void warn(String text) {
    warnNow(turns.offer(text));
  }

  void close() {
    turns.close();
  }

  private void warnNow(@Nullable String warning) {
    if (warning != null) {
      try {
        basic.sendText(warning);
      } catch (IOException | RuntimeException e) {
        // The container reports a broken connection itself.
      } finally {
        turns.warned();
      }
    }
  }

  /** For a container's callback, which must not block. */
  private void warnSoon(@Nullable String warning) {
    if (warning != null) {
      turns.handOver();
      try {
        async.sendText(warning, result -> turns.warned());
      } catch (RuntimeException e) {
        turns.warned();
      }
    }
  }

  @Nullable Object callBasic(Method method, Object[] arguments) {
    String name = method.getName();
    if (!isMessage(name) && !name.startsWith("getSend")) {
      return Calls.invoke(method, basic, arguments);
    }
    turns.begin();
    Object result = null;
    try {
      result = Calls.invoke(method, basic, arguments);
      turns.setBetweenParts(arguments.length == 2 && arguments[1].equals(false));
    } finally {
      if (result == null) {
        warnNow(turns.end());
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
      return Calls.invoke(method, async, arguments);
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
    Runnable end = () -> warnSoon(hasEnded.getAndSet(true) ? null : turns.end());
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
    if (turns.beginOrHold(later)) {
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
    Closeable end = ending(writer);
    return new FilterWriter(writer) {
      @Override
      public void close() throws IOException {
        end.close();
      }
    };
  }

  private OutputStream watched(OutputStream stream) {
    Closeable end = ending(stream);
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

  private Closeable ending(Closeable stream) {
    var hasEnded = new AtomicBoolean();
    return () -> {
      try {
        stream.close();
      } finally {
        warnNow(hasEnded.getAndSet(true) ? null : turns.end());
      }
    };
  }
}
