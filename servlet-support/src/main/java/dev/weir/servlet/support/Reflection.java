package dev.weir.servlet.support;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/** Finds the members of a container, whose classes Weir is not compiled against. */
public final class Reflection {
  private Reflection() {}

  public static Field field(Object owner, String name) throws NoSuchFieldException {
    for (Class<?> type = owner.getClass(); ; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        if (field.trySetAccessible()) {
          return field;
        }
        throw new NoSuchFieldException(name + " is in a package that is not open");
      } catch (NoSuchFieldException e) {
        if (type.getSuperclass() == null) {
          throw e;
        }
      }
    }
  }

  public static Object get(Object owner, String field) throws ReflectiveOperationException {
    return field(owner, field).get(owner);
  }

  static Object call(Object owner, String method) throws ReflectiveOperationException {
    return owner.getClass().getMethod(method).invoke(owner);
  }

  /** Calls the method of this name that takes so many arguments, public or not. */
  public static Object invoke(Object owner, String name, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = owner.getClass();
    Method method =
        Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
            .filter(m -> m.getName().equals(name) && m.getParameterCount() == arguments.length)
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodException(type.getName() + "." + name));
    method.setAccessible(true); // The class that declares it need not be public.
    return method.invoke(owner, arguments);
  }

  /** Loads a class that the container hides from applications. */
  static Class<?> load(Object ofContainer, String name) throws ClassNotFoundException {
    return Class.forName(name, false, ofContainer.getClass().getClassLoader());
  }
}
