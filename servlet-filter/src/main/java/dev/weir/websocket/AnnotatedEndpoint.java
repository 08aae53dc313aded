package dev.weir.websocket;

import dev.weir.spi.ThrottledLog;
import jakarta.websocket.CloseReason;
import jakarta.websocket.DecodeException;
import jakarta.websocket.Decoder;
import jakarta.websocket.EncodeException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.OnClose;
import jakarta.websocket.OnError;
import jakarta.websocket.OnMessage;
import jakarta.websocket.OnOpen;
import jakarta.websocket.PongMessage;
import jakarta.websocket.Session;
import jakarta.websocket.server.PathParam;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An annotated endpoint as a programmatic one, since nothing can come between a container and an
 * annotated method. The container has checked the signatures when it deployed the class.
 */
final class AnnotatedEndpoint extends Endpoint {
  private static final ThrottledLog UNHANDLED = new ThrottledLog();

  private static final ClassValue<List<Method>> METHODS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          List<Method> all = List.of(type.getMethods());
          return all.stream().filter(method -> !isBridgeTo(all, method)).toList();
        }
      };

  private final Class<?> type;
  private final Object instance;
  private final EndpointConfig config;
  private final Map<String, String> path;

  /** Takes what an {@code @OnMessage} method throws. */
  private final Consumer<Throwable> onThrow;

  AnnotatedEndpoint(
      Class<?> type,
      Object instance,
      Session session,
      EndpointConfig config,
      Consumer<Throwable> onThrow) {
    this.type = type;
    this.instance = instance;
    this.config = config;
    this.path = session.getPathParameters();
    this.onThrow = onThrow;
  }

  /** A bridge has the annotations of its method. One to a hidden superclass stands alone. */
  private static boolean isBridgeTo(List<Method> all, Method method) {
    return method.isBridge()
        && all.stream()
            .anyMatch(
                other ->
                    !other.isBridge()
                        && other.getName().equals(method.getName())
                        && other.getParameterCount() == method.getParameterCount());
  }

  @Override
  public void onOpen(Session session, EndpointConfig config) {
    methods(OnMessage.class).forEach(method -> listen(session, new Callback(method, session)));
    callAll(OnOpen.class, session, null);
  }

  @Override
  public void onClose(Session session, CloseReason reason) {
    callAll(OnClose.class, session, reason);
  }

  @Override
  public void onError(Session session, Throwable thrown) {
    if (methods(OnError.class).findAny().isEmpty()) {
      UNHANDLED.traced(type.getName() + " has no @OnError for this", thrown);
    }
    callAll(OnError.class, session, thrown);
  }

  private Stream<Method> methods(Class<? extends Annotation> annotation) {
    return METHODS.get(type).stream().filter(method -> method.isAnnotationPresent(annotation));
  }

  private void callAll(
      Class<? extends Annotation> event, Session session, @Nullable Object argument) {
    methods(event).forEach(method -> new Callback(method, session).call(argument, true));
  }

  private void listen(Session session, Callback callback) {
    Class<?> payload = MessageTypes.boxed(callback.method.getParameterTypes()[callback.payload]);
    if (callback.last >= 0) {
      session.addMessageHandler(payload, (part, last) -> callback.callAndReply(part, last));
      return;
    }
    boolean isDecoded =
        hasDecoder(payload, Decoder.Text.class) || hasDecoder(payload, Decoder.TextStream.class);
    boolean isBinary =
        List.of(byte[].class, ByteBuffer.class, InputStream.class).contains(payload)
            || hasDecoder(payload, Decoder.Binary.class)
            || hasDecoder(payload, Decoder.BinaryStream.class);
    if (MessageTypes.parser(payload) != null && !isDecoded && !isBinary) {
      session.addMessageHandler(String.class, (String text) -> callback.parseAndReply(text));
    } else {
      session.addMessageHandler(payload, message -> callback.callAndReply(message, true));
    }
    long maxSize = callback.method.getAnnotation(OnMessage.class).maxMessageSize();
    if (maxSize >= 0 && !payload.equals(PongMessage.class)) {
      int size = (int) Math.min(maxSize, Integer.MAX_VALUE);
      if (isBinary) {
        session.setMaxBinaryMessageBufferSize(size);
      }
      if (isDecoded || !isBinary) {
        session.setMaxTextMessageBufferSize(size);
      }
    }
  }

  private boolean hasDecoder(Class<?> payload, Class<?> kind) {
    return config.getDecoders().stream()
        .map(decoder -> MessageTypes.argument(decoder, kind))
        .anyMatch(decoded -> decoded != null && payload.isAssignableFrom(decoded));
  }

  private static @Nullable Object parse(@Nullable String text, Class<?> type) {
    Function<String, Object> parser = MessageTypes.parser(type);
    try {
      return text == null || parser == null ? null : parser.apply(text);
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw Invocations.rethrow(new DecodeException(text, "Not a " + type.getSimpleName(), e));
    }
  }

  /** One method, with the arguments that are the same for the whole connection. */
  private final class Callback {
    final Method method;
    final Session session;
    final @Nullable Object[] fixed;

    /** Where the message, the close reason or the error goes, if anywhere. */
    int payload = -1;

    /** Where a handler of parts is told that a part is the last. */
    int last = -1;

    Callback(Method method, Session session) {
      this.method = method;
      this.session = session;
      Parameter[] parameters = method.getParameters();
      fixed = new Object[parameters.length];
      for (int i = 0; i < parameters.length; i++) {
        Class<?> wanted = parameters[i].getType();
        PathParam name = parameters[i].getAnnotation(PathParam.class);
        if (name != null) {
          fixed[i] = parse(path.get(name.value()), wanted);
        } else if (wanted.equals(Session.class)) {
          fixed[i] = session;
        } else if (EndpointConfig.class.isAssignableFrom(wanted)) {
          fixed[i] = config;
        } else if (MessageTypes.boxed(wanted).equals(Boolean.class)) {
          last = i;
        } else {
          payload = i;
        }
      }
      if (payload < 0) { // A boolean by itself is the message.
        payload = last;
        last = -1;
      }
    }

    @Nullable Object call(@Nullable Object argument, boolean isLast) {
      @Nullable Object[] arguments = fixed.clone();
      if (payload >= 0) {
        arguments[payload] = argument;
      }
      if (last >= 0) {
        arguments[last] = isLast;
      }
      return Invocations.invoke(method, instance, arguments);
    }

    void parseAndReply(String text) {
      callAndReply(parse(text, method.getParameterTypes()[payload]), true);
    }

    void callAndReply(@Nullable Object message, boolean isLast) {
      try {
        send(call(message, isLast));
      } catch (Exception e) {
        onThrow.accept(e);
      }
    }

    private void send(@Nullable Object result) throws IOException, EncodeException {
      if (result instanceof String text) {
        session.getBasicRemote().sendText(text);
      } else if (result instanceof ByteBuffer bytes) {
        session.getBasicRemote().sendBinary(bytes);
      } else if (result instanceof byte[] bytes) {
        session.getBasicRemote().sendBinary(ByteBuffer.wrap(bytes));
      } else if (result != null) {
        session.getBasicRemote().sendObject(result);
      }
    }
  }
}
