package dev.weir.it;

import dev.weir.it.http.CacheSpec;
import dev.weir.it.http.OverloadSpec;
import dev.weir.it.rest.ProviderSuite;
import org.junit.jupiter.api.Nested;

/** Every suite that applies to the JAX-RS provider on a runtime's own server. */
abstract class ProviderAlone extends ProviderSuite {
  @Nested
  class Cache extends CacheSpec {}

  @Nested
  class Overload extends OverloadSpec {}
}
