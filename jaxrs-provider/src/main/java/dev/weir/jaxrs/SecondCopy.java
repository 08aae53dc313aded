package dev.weir.jaxrs;

import dev.weir.Weir;
import dev.weir.servlet.support.ClassCopies;
import dev.weir.spi.ThrottledLog;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.System.Logger.Level;

/**
 * Keeps the container's copy of the provider out of a WAR that has its own Weir. Jersey looks for
 * features beside its API as well as in the application, and calls those that it finds in any
 * order.
 */
final class SecondCopy {
  private SecondCopy() {}

  /** Whether this is the container's copy, and must do nothing in the application that starts. */
  static boolean isUnused(FeatureContext context) {
    if (ClassCopies.isReplacedInApplication(WeirFeature.class)) {
      return true;
    }
    if (!ClassCopies.isReplacedInApplication(Weir.class)) {
      return false;
    }
    ThrottledLog.LOG.log(
        Level.WARNING,
        "The application has its own Weir, so the container's JAX-RS provider is not used, and only"
            + " filters decide rules. If you want it, put weir-jaxrs-provider in WEB-INF/lib.");
    context.register(new NoAnnotations());
    return true;
  }

  /** Stops an application that relies on the container's provider. Public, for the runtime. */
  public static final class NoAnnotations implements DynamicFeature {
    @Override
    public void configure(ResourceInfo resource, FeatureContext context) {
      var method = new ResourceMethod(resource.getResourceClass(), resource.getResourceMethod());
      if (method.nearest(EndpointAnnotations::namesRules).isPresent()) {
        throw new IllegalStateException(
            "Weir cannot start. %s has its annotations, and the container's provider cannot use the application's own Weir. Put weir-jaxrs-provider in WEB-INF/lib."
                .formatted(method));
      }
    }
  }
}
