package dev.weir.servlet.support;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Puts bytes back into the input buffer of a Tomcat request. Tomcat then parses them under its own
 * limits, and calls a ReadListener from its own event loop. The Servlet API has no way to do
 * either: for a body that has been read, Tomcat gives a listener one event at most.
 */
final class TomcatInput {
  private final Object request;
  private final Object buffer;
  private final Object coyote;
  private final Field usingInputStream;
  private final Field hook;
  private final AtomicBoolean isEndSignalled;
  private final Method setByteBuffer;

  /** Finds each private member first, so that a Tomcat that lacks one is left as it is. */
  private TomcatInput(Object facade) throws ReflectiveOperationException {
    request = Reflection.get(facade, "request");
    buffer = Reflection.get(request, "inputBuffer");
    coyote = Reflection.call(request, "getCoyoteRequest");
    usingInputStream = Reflection.field(request, "usingInputStream");
    hook = Reflection.field(coyote, "hook");
    isEndSignalled = (AtomicBoolean) Reflection.get(coyote, "allDataReadEventSent");
    setByteBuffer = buffer.getClass().getMethod("setByteBuffer", ByteBuffer.class);
  }

  /**
   * Takes a request without wrappers. Null unless it is of a Tomcat whose private members Weir can
   * reach.
   */
  static @Nullable TomcatInput of(Object request) {
    try {
      return isTomcat(request) ? new TomcatInput(request) : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  static boolean isTomcat(Object request) {
    return request.getClass().getName().equals("org.apache.catalina.connector.RequestFacade");
  }

  /** Puts the bytes before whatever Tomcat has not given out yet. */
  void unread(ByteBuffer bytes) {
    try {
      var left = buffered();
      setByteBuffer.invoke(
          buffer,
          left.hasRemaining()
              ? ByteBuffer.allocate(bytes.remaining() + left.remaining())
                  .put(bytes)
                  .put(left)
                  .flip()
              : bytes);
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  /** Whether the stream has been asked for. */
  boolean hasGivenStream() {
    try {
      return usingInputStream.getBoolean(request);
    } catch (IllegalAccessException e) {
      throw failure(e);
    }
  }

  /** Has Tomcat forget that the stream was asked for, which rules a form out. */
  void releaseStream() {
    try {
      usingInputStream.setBoolean(request, false);
    } catch (IllegalAccessException e) {
      throw failure(e);
    }
  }

  /** Tomcat's parser closes the stream of a form that it finds broken. */
  void reopen() {
    try {
      Reflection.field(buffer, "closed").setBoolean(buffer, false);
    } catch (ReflectiveOperationException e) {
      // The next read fails, and the application gets Weir's copy.
    }
  }

  /**
   * Lets the application meet a broken form afresh. Once Tomcat 11 has failed on it for the sake of
   * a parameter, it throws for every parameter, even at an error page.
   */
  void forgetFailedParse() {
    try {
      Reflection.field(request, "parametersParseException").set(request, null);
      Reflection.field(request, "partsParseException").set(request, null);
      Reflection.field(request, "parts").set(request, null);
      Reflection.call(Reflection.call(coyote, "getParameters"), "recycle");
      Reflection.field(request, "parametersParsed").setBoolean(request, false);
    } catch (ReflectiveOperationException e) {
      // This Tomcat keeps no such failure.
    }
  }

  private ByteBuffer buffered() throws ReflectiveOperationException {
    return (ByteBuffer) Reflection.call(buffer, "getByteBuffer");
  }

  /**
   * Call this before a ReadListener is set. Tomcat asks the connection whether there is data, and
   * not the buffer, so those questions are answered here until the buffer is empty.
   *
   * @return what to run at the request's end, as Tomcat uses the same objects for the next
   */
  Runnable showBufferToListener() {
    try {
      var shown = new BufferHook(hook.get(coyote), buffered());
      hook.set(coyote, shown.proxy);
      isEndSignalled.set(false); // A WriteListener's first call uses the event up.
      return shown::remove;
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  /** Wraps the ActionHook through which a request talks to its connection. */
  private final class BufferHook implements InvocationHandler {
    private final Object connection;
    private final ByteBuffer bytes;
    private final Object proxy;

    BufferHook(Object connection, ByteBuffer bytes) {
      this.connection = connection;
      this.bytes = bytes;
      Class<?> type = hook.getType();
      this.proxy = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments)
        throws Throwable {
      if (arguments != null
          && arguments.length == 2
          && arguments[1] instanceof AtomicBoolean answer
          && bytes.hasRemaining()
          && bytes == buffered()) {
        String question = arguments[0].toString();
        if (question.equals("REQUEST_BODY_FULLY_READ") || question.equals("NB_READ_INTEREST")) {
          answer.set(question.equals("NB_READ_INTEREST"));
          return null;
        }
      }
      try {
        return method.invoke(connection, arguments);
      } catch (InvocationTargetException e) {
        throw Objects.requireNonNullElse(e.getCause(), e);
      }
    }

    @SuppressWarnings("ReferenceEquality")
    void remove() {
      try {
        if (hook.get(coyote) == proxy) {
          hook.set(coyote, connection);
        }
      } catch (IllegalAccessException e) {
        throw failure(e);
      }
    }
  }

  private static IllegalStateException failure(ReflectiveOperationException cause) {
    return new IllegalStateException("Weir could not give Tomcat a request's body back", cause);
  }
}
