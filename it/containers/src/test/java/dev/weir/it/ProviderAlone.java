package dev.weir.it;

import dev.weir.it.harness.Call;
import dev.weir.it.http.CacheSpec;
import dev.weir.it.http.OverloadSpec;
import dev.weir.it.rest.ProviderSuite;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Every suite that applies to the JAX-RS provider on a runtime's own server. */
abstract class ProviderAlone extends ProviderSuite {
  @Nested
  class Cache extends CacheSpec {
    @Test
    void anAnnotationNamesWhatIsIgnored() {
      Call call = app.get("/any/annotated.page?id=1");

      assertSame(call.header("Cookie", "_ga_X=1").send(), replay(call));
    }
  }

  @Nested
  class Overload extends OverloadSpec {}
}
