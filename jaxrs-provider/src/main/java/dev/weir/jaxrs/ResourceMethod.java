package dev.weir.jaxrs;

import static java.util.stream.Collectors.joining;

import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A resource method or a locator, and the class that it is called on, which may be a proxy's. */
record ResourceMethod(Class<?> type, Method method) {

  /** The first that passes of: the method, those that it overrides, the class, its supertypes. */
  Optional<AnnotatedElement> nearest(Predicate<AnnotatedElement> test) {
    return Stream.<AnnotatedElement>concat(declarations(), supertypes()).filter(test).findFirst();
  }

  /** Each public method of a class. */
  static Stream<ResourceMethod> allOf(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(method -> !method.isBridge() && method.getDeclaringClass() != Object.class)
        .map(method -> new ResourceMethod(type, method));
  }

  boolean hasHttpMethod() {
    return declarations()
        .flatMap(declared -> Stream.of(declared.getAnnotations()))
        .anyMatch(annotation -> annotation.annotationType().isAnnotationPresent(HttpMethod.class));
  }

  boolean isLocator() {
    return path().isPresent() && !hasHttpMethod();
  }

  /** The template of the method's own {@code @Path}. */
  Optional<String> path() {
    return declarations()
        .flatMap(declared -> Stream.ofNullable(declared.getAnnotation(Path.class)))
        .map(Path::value)
        .findFirst();
  }

  /** The method in each type that declares it, superclasses before interfaces. */
  private Stream<Method> declarations() {
    return supertypes()
        .flatMap(supertype -> Stream.of(supertype.getDeclaredMethods()))
        .filter(other -> !other.isBridge() && !Modifier.isPrivate(other.getModifiers()))
        .filter(other -> overrides(method, other) || overrides(other, method));
  }

  Stream<Class<?>> supertypes() {
    List<Class<?>> classes =
        Stream.<Class<?>>iterate(type, c -> c != null, Class::getSuperclass).toList();
    return Stream.concat(classes.stream(), classes.stream().flatMap(ResourceMethod::interfaces));
  }

  private static Stream<Class<?>> interfaces(Class<?> type) {
    return Stream.of(type.getInterfaces())
        .flatMap(each -> Stream.concat(Stream.of(each), interfaces(each)));
  }

  private static boolean overrides(Method one, Method other) {
    if (!one.getName().equals(other.getName())
        || one.getParameterCount() != other.getParameterCount()) {
      return false;
    }
    Class<?>[] own = one.getParameterTypes();
    Class<?>[] others = other.getParameterTypes();
    boolean isApart = one.getDeclaringClass() != other.getDeclaringClass();
    return IntStream.range(0, own.length)
        .allMatch(
            i ->
                own[i] == others[i]
                    || (isApart
                        && other.getGenericParameterTypes()[i] instanceof TypeVariable
                        && others[i].isAssignableFrom(own[i])));
  }

  /** The class that the application's author wrote. A proxy's name changes from run to run. */
  private Class<?> written() {
    if (Proxy.isProxyClass(type)) {
      return interfaces(type)
          .filter(each -> Stream.of(each.getMethods()).anyMatch(other -> overrides(method, other)))
          .findFirst()
          .orElse(type);
    }
    Class<?> written = type;
    while (written.getSuperclass() != null
        && (written.isSynthetic()
            || written.getName().matches(".*(\\$\\$|\\$ByteBuddy\\$|_ClientProxy|_Subclass).*"))) {
      written = written.getSuperclass();
    }
    return written;
  }

  /** A name that is the same on each node. It has no dots, so that settings can name it. */
  String ruleName() {
    boolean isOverloaded =
        Stream.of(written().getMethods())
            .anyMatch(
                other ->
                    other.getName().equals(method.getName())
                        && !other.isBridge()
                        && !overrides(method, other)
                        && !overrides(other, method));
    String parameters =
        Stream.of(method.getParameterTypes())
            .map(parameter -> "-" + parameter.getSimpleName().replace("[]", "Array"))
            .collect(joining());
    return toString().replaceAll("[.$]", "-") + (isOverloaded ? parameters : "");
  }

  // Not the generated pair: on Java 17, the JDK's cache of it holds the application's class loader.
  @Override
  public boolean equals(Object other) {
    return other instanceof ResourceMethod that && type == that.type && method.equals(that.method);
  }

  @Override
  public int hashCode() {
    return 31 * type.hashCode() + method.hashCode();
  }

  @Override
  public String toString() {
    return written().getName() + "." + method.getName();
  }
}
