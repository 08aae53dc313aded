package dev.weir.jaxrs;

import dev.weir.Weir;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.ext.ContextResolver;
import jakarta.ws.rs.ext.Providers;

/** What the feature leaves among an application's providers, for its static methods to find. */
record FeatureState(Weir weir, RestRuntime runtime) {
  static FeatureState in(Providers providers) {
    var resolver = providers.getContextResolver(FeatureState.class, MediaType.WILDCARD_TYPE);
    if (resolver == null) {
      throw new IllegalStateException("WeirFeature is not registered in this application.");
    }
    return resolver.getContext(FeatureState.class);
  }

  /** Public, since runtimes call it by reflection. */
  public final class Resolver implements ContextResolver<FeatureState> {
    @Override
    public FeatureState getContext(Class<?> type) {
      return FeatureState.this;
    }
  }
}
