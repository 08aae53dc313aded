package dev.weir.servlet.support;

import java.lang.reflect.Field;

/** Finds the members of a container, whose classes Weir is not compiled against. */
final class Reflection {
  private Reflection() {}

  static Field field(Object owner, String name) throws NoSuchFieldException {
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

  static Object get(Object owner, String field) throws ReflectiveOperationException {
    return field(owner, field).get(owner);
  }

  static Object call(Object owner, String method) throws ReflectiveOperationException {
    return owner.getClass().getMethod(method).invoke(owner);
  }

  /** Loads a class that the container hides from applications. */
  static Class<?> load(Object ofContainer, String name) throws ClassNotFoundException {
    return Class.forName(name, false, ofContainer.getClass().getClassLoader());
  }
}
