package dev.weir.jaxrs;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.FeatureContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Jakarta REST leaves to each runtime. {@code @Context} proxies would give some of it, at the
 * price of reflection on each request, but not the locators, the end of a request or the stop.
 */
interface RestRuntime {

  static RestRuntime of(FeatureContext context) {
    String type = context.getClass().getName();
    if (type.startsWith("org.glassfish.jersey.")) {
      if (!isOwn(context.getClass())) {
        throw new IllegalStateException(
            "Weir cannot start. Its provider is the container's, and Jersey the application's. Put"
                + " weir-jaxrs-provider and Weir's other jars in WEB-INF/lib.");
      }
      return new Jersey(context);
    }
    if (type.startsWith("org.jboss.resteasy.") && has("org.jboss.resteasy.core.ResteasyContext")) {
      return new Resteasy();
    }
    if (type.startsWith("org.apache.cxf.")) {
      return new Cxf();
    }
    throw new IllegalStateException(
        "Weir cannot start. WeirFeature runs on Jersey, RESTEasy and CXF, where the application can"
            + " see their classes, and this is "
            + type
            + ". Use WeirFilter from weir-servlet-filter in its place.");
  }

  /** Whether Weir's own classes link to this copy of a class. */
  private static boolean isOwn(Class<?> type) {
    try {
      return Class.forName(type.getName(), false, RestRuntime.class.getClassLoader()).equals(type);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  static boolean hasServletApi() {
    return has("jakarta.servlet.ServletContext");
  }

  /** Whether an optional class is there. */
  static boolean has(String className) {
    try {
      Class.forName(className, false, RestRuntime.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  Host host();

  /** Registers what only this runtime needs. */
  default void start(FeatureContext context, AnnotationCheck annotations, Runnable stop) {}

  ServerRequest serverRequest(ContainerRequestContext request);

  /** The method that the request has been matched to. */
  ResourceMethod method(ContainerRequestContext request);

  /** The sub-resource locators that led to that method, the nearest first. */
  List<ResourceMethod> locators(ContainerRequestContext request);

  /** A property of the request that this thread serves. */
  @Nullable Object currentProperty(String name);

  /** Sees to it that the exchange is finished when its response has ended, unless a filter will. */
  void watch(RestExchange rest);

  /** Keeps the runtime and its server from waiting for the body of a request that Weir answers. */
  default void dropUpload(ServerRequest server) {
    server.dropUpload();
  }

  /** Called for a watched request that has passed the request filters. */
  default void admitted(RestExchange rest) {}

  /** Called for a watched request each time that it passes the response filters. */
  default void responding(RestExchange rest) {}
}
