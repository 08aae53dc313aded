package dev.weir.jaxrs;

import dev.weir.Weir;
import dev.weir.http.Request;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a JAX-RS application is deployed in, and where its Weir comes from. This class stands for a
 * server that shows no servlet context, so it loads without the Servlet API.
 */
class Host {
  private final Predicate<Request> leadsToRuntime;
  private volatile @Nullable Weir built;

  Host() {
    this(request -> false);
  }

  /** Takes the test of whether a request that a servlet filter sees will come to the runtime. */
  Host(Predicate<Request> leadsToRuntime) {
    this.leadsToRuntime = leadsToRuntime;
  }

  /** The provider, with Weir's settings among these properties, less copies of context-params. */
  final FrontEnd provider(Map<String, ?> properties) {
    Map<String, String> own = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          if (name.startsWith(Parameter.PREFIX)
              && value != null
              && !value.equals(contextParameter(name))) {
            own.put(name, text(value));
          }
        });
    return FrontEnd.provider(leadsToRuntime)
        .with(Parameter.prefixedIn(own, "property"))
        .in(application());
  }

  private static String text(Object value) {
    if (value instanceof Object[] items) {
      return text(List.of(items));
    }
    return value instanceof Collection<?> items
        ? String.join(",", items.stream().map(String::valueOf).toList())
        : value.toString();
  }

  /** The given Weir, or else the application's, which is built if there is none. */
  Weir weir(@Nullable Weir given, FrontEnd provider) {
    if (given != null) {
      return given;
    }
    Weir weir = Weir.builder().frontEnd(provider).build();
    built = weir;
    return weir;
  }

  @Nullable String contextParameter(String name) {
    return null;
  }

  FrontEnd.@Nullable Application application() {
    return null;
  }

  boolean hasServletContext() {
    return false;
  }

  /** Whether the application has a Weir already, as from a filter. */
  boolean hasWeir() {
    return false;
  }

  /** Whether the host closes the application's Weir when it stops. */
  boolean closesWeir() {
    return false;
  }

  /** Refuses the application's waiting requests, where {@link #closesWeir} is true. */
  void dismissWaiters() {}

  /** Closes the Weir, unless it was given. */
  void close() {
    Weir weir = built;
    if (weir != null) {
      weir.close();
    }
  }
}
