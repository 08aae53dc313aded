package dev.weir.model;

import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Implements an interface of the Servlet API by the names of its methods. */
final class Fakes {
  interface Methods {
    /** Returns null for a method that has nothing to give. */
    Object call(String name, Object[] arguments) throws Exception;
  }

  private Fakes() {}

  static <T> T of(Class<T> type, Methods methods) {
    return type.cast(
        Proxy.newProxyInstance(
            Fakes.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "hashCode" -> System.identityHashCode(proxy);
                  case "equals" -> proxy == arguments[0];
                  default -> {
                    Object result = methods.call(method.getName(), arguments);
                    yield result != null ? result : nothing(method.getReturnType());
                  }
                }));
  }

  /** The three methods that requests and contexts have for their attributes. */
  static Object attributes(Map<String, Object> attributes, String name, Object[] arguments) {
    return switch (name) {
      case "getAttribute" -> attributes.get(arguments[0]);
      case "setAttribute" -> attributes.put((String) arguments[0], arguments[1]);
      case "removeAttribute" -> attributes.remove(arguments[0]);
      default -> null;
    };
  }

  private static Object nothing(Class<?> type) {
    if (type.isPrimitive()) {
      return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
    }
    return Map.of(
            Enumeration.class, Collections.emptyEnumeration(),
            Collection.class, List.of(),
            Set.class, Set.of(),
            Map.class, Map.of())
        .get(type);
  }
}
