package dev.weir.websocket;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reflective calls and proxies that let an exception through unwrapped. */
final class Invocations {
  interface Interceptor {
    @Nullable Object call(Method method, Object[] arguments) throws Exception;
  }

  private static final Object[] NONE = {};

  private Invocations() {}

  static @Nullable Object invoke(Method method, Object target, @Nullable Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw rethrow(Objects.requireNonNullElse(e.getCause(), e));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Weir cannot call " + method, e);
    }
  }

  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
    throw (T) thrown;
  }

  /** A proxy fits whichever version of the interface the container has. It equals only itself. */
  @SuppressWarnings("ReferenceEquality")
  static <T> T proxy(Class<T> type, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            Invocations.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? (Object) (proxy == arguments[0])
                    : interceptor.call(method, arguments == null ? NONE : arguments)));
  }
}
