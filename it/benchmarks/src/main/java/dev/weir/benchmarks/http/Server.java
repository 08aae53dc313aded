package dev.weir.benchmarks.http;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletRegistration;
import java.util.Map;
import java.util.Optional;

/** A servlet container on loopback, which ends with this JVM. */
public interface Server {
  /** Starts an application at this context path, and returns its URI. */
  String start(String path, ServletContainerInitializer application) throws Exception;

  /** Starts an application, and returns the URI that its servlet's paths begin with. */
  default String deploy(String name, Servlet servlet, Optional<Filter> limiter) throws Exception {
    return deploy(name, servlet, limiter, Map.of());
  }

  /** The same, with init-params for the filter. */
  default String deploy(
      String name, Servlet servlet, Optional<Filter> limiter, Map<String, String> parameters)
      throws Exception {
    // Paths of one length, so that all requests are.
    String path = "/%08x".formatted(name.hashCode());
    return start(
            path,
            (classes, context) -> {
              ServletRegistration.Dynamic api = context.addServlet("api", servlet);
              api.setLoadOnStartup(1);
              api.addMapping("/api/*");
              if (limiter.isPresent()) {
                FilterRegistration filter = context.addFilter("limiter", limiter.get());
                filter.setInitParameters(parameters);
                filter.addMappingForUrlPatterns(null, false, "/*");
              }
            })
        + "/api";
  }
}
