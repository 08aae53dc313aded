package dev.weir.jaxrs;

import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;

/** Has each resource class read when the runtime deploys it. */
final class AnnotationCheck implements DynamicFeature {
  private final Handlers handlers;
  private final Runnable onMistake;

  AnnotationCheck(Handlers handlers, Runnable onMistake) {
    this.handlers = handlers;
    this.onMistake = onMistake;
  }

  @Override
  public void configure(ResourceInfo resource, FeatureContext context) {
    check(resource.getResourceClass());
  }

  void check(Class<?> resource) {
    try {
      handlers.check(resource);
    } catch (IllegalStateException e) {
      onMistake.run();
      throw e;
    }
  }
}
