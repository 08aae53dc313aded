package dev.weir.jaxrs;

import dev.weir.http.Request;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Tells whether a request that a filter sees is mapped to a servlet of the JAX-RS runtime. */
final class RuntimeServlets implements Predicate<Request> {
  private final String runtimePackage;
  private final Map<String, Boolean> servlets = new ConcurrentHashMap<>();

  RuntimeServlets(String runtimePackage) {
    this.runtimePackage = runtimePackage;
  }

  @Override
  public boolean test(Request request) {
    HttpServletRequest http = request.unwrap(HttpServletRequest.class);
    String servlet = http == null ? null : http.getHttpServletMapping().getServletName();
    if (http == null || servlet == null) {
      return false;
    }
    Boolean known = servlets.get(servlet);
    return known != null
        ? known
        : servlets.computeIfAbsent(servlet, name -> isOfRuntime(http.getServletContext(), name));
  }

  private boolean isOfRuntime(ServletContext context, String servlet) {
    ServletRegistration registration = context.getServletRegistration(servlet);
    if (registration == null || registration.getClassName() == null) {
      return false;
    }
    try {
      Class<?> type = Class.forName(registration.getClassName(), false, context.getClassLoader());
      while (type != null && !type.getName().startsWith(runtimePackage)) {
        type = type.getSuperclass();
      }
      return type != null;
    } catch (ClassNotFoundException e) {
      return false; // One of the container's own, which it hides.
    }
  }
}
