package dev.weir.jaxrs;

import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads each resource class when the runtime deploys it, and the sub-resources that its locators
 * declare, so that a mistake stops the deployment and not a request.
 */
final class AnnotationCheck implements DynamicFeature {
  private final EndpointAnnotations annotations;
  private final Runnable onMistake;
  private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

  AnnotationCheck(EndpointAnnotations annotations, Runnable onMistake) {
    this.annotations = annotations;
    this.onMistake = onMistake;
  }

  @Override
  public void configure(ResourceInfo resource, FeatureContext context) {
    check(resource.getResourceClass());
  }

  void check(Class<?> resource) {
    try {
      if (checked.add(resource)) {
        ResourceMethod.allOf(resource).forEach(this::check);
      }
    } catch (IllegalStateException e) {
      onMistake.run();
      throw e;
    }
  }

  private void check(ResourceMethod method) {
    if (method.hasHttpMethod()) {
      annotations.of(method);
    } else if (method.isLocator()) {
      annotations.of(method);
      check(located(method.method()));
    }
  }

  /** The class of sub-resource that a locator declares. */
  private static Class<?> located(Method locator) {
    if (locator.getReturnType() != Class.class) {
      return locator.getReturnType();
    }
    return locator.getGenericReturnType() instanceof ParameterizedType generic
            && generic.getActualTypeArguments()[0] instanceof Class<?> type
        ? type
        : Object.class;
  }
}
