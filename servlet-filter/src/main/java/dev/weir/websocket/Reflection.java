package dev.weir.websocket;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/** Reaches the members of a container, whose classes a WAR cannot link to. */
final class Reflection {
  private Reflection() {}

  static Object field(Object target, String name) throws ReflectiveOperationException {
    return findField(target, name).get(target);
  }

  static Field findField(Object target, String name) throws NoSuchFieldException {
    Field field = target.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Calls the method of this name that takes so many arguments. */
  static Object get(Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = target.getClass();
    Method method =
        Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
            .filter(m -> m.getName().equals(name) && m.getParameterCount() == arguments.length)
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodException(type.getName() + "." + name));
    method.setAccessible(true); // The class that declares it need not be public.
    return method.invoke(target, arguments);
  }
}
