package dev.weir.it.app;

import jakarta.servlet.ServletException;
import java.lang.invoke.MethodType;
import java.util.stream.Stream;

/** Calls what Servlet 6.1 has added, from an application that is compiled against 6.0. */
final class Servlet61 {
  private Servlet61() {}

  static Object call(Class<?> api, Object target, String name, Object... arguments)
      throws ServletException {
    try {
      return Stream.of(api.getMethods())
          .filter(method -> method.getName().equals(name))
          .filter(method -> fits(method.getParameterTypes(), arguments))
          .findAny()
          .orElseThrow()
          .invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw new ServletException(e);
    }
  }

  private static boolean fits(Class<?>[] types, Object[] arguments) {
    MethodType boxed = MethodType.methodType(void.class, types).wrap();
    return types.length == arguments.length
        && boxed.lastParameterType().isInstance(arguments[arguments.length - 1]);
  }
}
