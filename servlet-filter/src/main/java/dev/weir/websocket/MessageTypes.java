package dev.weir.websocket;

import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The types in which handlers take messages and path parameters. */
final class MessageTypes {
  private static final Map<Class<?>, Function<String, Object>> PARSERS =
      Map.of(
          String.class, text -> text,
          Boolean.class, Boolean::valueOf,
          Character.class, text -> text.charAt(0),
          Byte.class, Byte::valueOf,
          Short.class, Short::valueOf,
          Integer.class, Integer::valueOf,
          Long.class, Long::valueOf,
          Float.class, Float::valueOf,
          Double.class, Double::valueOf);

  private MessageTypes() {}

  /** Null unless the type is a string, a primitive or its box. */
  static @Nullable Function<String, Object> parser(Class<?> type) {
    return PARSERS.get(boxed(type));
  }

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  /** The class that a type gives a generic interface as its one argument, if it names any. */
  static @Nullable Class<?> argument(Class<?> type, Class<?> generic) {
    return erased(find(type, generic));
  }

  private static @Nullable Type find(Type type, Class<?> generic) {
    Class<?> raw = erased(type);
    if (raw == null || !generic.isAssignableFrom(raw)) {
      return null;
    }
    Type found = raw.equals(generic) ? raw.getTypeParameters()[0] : null;
    List<Type> parents = new ArrayList<>(List.of(raw.getGenericInterfaces()));
    if (raw.getGenericSuperclass() != null) {
      parents.add(raw.getGenericSuperclass());
    }
    for (Type parent : parents) {
      found = found != null ? found : find(parent, generic);
    }
    int variable = found == null ? -1 : List.<Type>of(raw.getTypeParameters()).indexOf(found);
    return variable >= 0 && type instanceof ParameterizedType given
        ? given.getActualTypeArguments()[variable]
        : found;
  }

  private static @Nullable Class<?> erased(@Nullable Type type) {
    Type raw = type instanceof ParameterizedType given ? given.getRawType() : type;
    return raw instanceof Class<?> plain ? plain : null;
  }
}
