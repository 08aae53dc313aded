package dev.weir.benchmarks.filter;

import com.google.common.reflect.Reflection;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a filter needs to start: no parameters, and a context that keeps attributes. */
final class FakeContainer implements FilterConfig {
  private final Map<Object, Object> attributes = new HashMap<>();
  private final ServletContext context =
      Reflection.newProxy(
          ServletContext.class,
          (proxy, method, args) ->
              switch (method.getName()) {
                case "getAttribute" -> attributes.get(args[0]);
                case "setAttribute" -> attributes.put(args[0], args[1]);
                case "removeAttribute" -> attributes.remove(args[0]);
                case "getContextPath" -> "";
                case "getInitParameterNames" -> Collections.emptyEnumeration();
                case "getServletRegistrations", "getFilterRegistrations" -> Map.of();
                case "addListener" -> throw new IllegalStateException("the context has started");
                default -> throw new UnsupportedOperationException(method.toString());
              });

  /**
   * What a fake wraps. It throws, so a method that the fake lacks stops the run, and no reflective
   * call to it is ever timed.
   */
  static <T> T nothing(Class<T> type) {
    return Reflection.newProxy(
        type,
        (proxy, method, args) -> {
          throw new UnsupportedOperationException(method.toString());
        });
  }

  @Override
  public String getFilterName() {
    return "limits";
  }

  @Override
  public ServletContext getServletContext() {
    return context;
  }

  @Override
  public @Nullable String getInitParameter(String name) {
    return null;
  }

  @Override
  public Enumeration<String> getInitParameterNames() {
    return Collections.emptyEnumeration();
  }
}
