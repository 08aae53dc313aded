package dev.weir.it;

import dev.weir.it.clock.FakeClockSuite;
import dev.weir.it.http.BreakerClientsSpec;
import dev.weir.it.http.CallersDoingSpec;
import dev.weir.it.http.HttpSuite;
import dev.weir.it.oneclient.OneClientSpec;
import dev.weir.it.rest.BesideFilterSuite;
import dev.weir.it.rest.ProviderSuite;
import org.junit.jupiter.api.Nested;

/** Every suite that applies to the JAX-RS provider in a servlet container, on the memory store. */
abstract class ProviderInWar {
  @Nested
  class Http extends HttpSuite {}

  @Nested
  class Uploads extends UploadsSpec {}

  @Nested
  class CallersDoing extends CallersDoingSpec {}

  @Nested
  class BreakerClients extends BreakerClientsSpec {}

  @Nested
  class FakeClock extends FakeClockSuite {}

  @Nested
  class OneClient extends OneClientSpec {}

  @Nested
  class Provider extends ProviderSuite {}

  @Nested
  class BesideFilter extends BesideFilterSuite {}
}
