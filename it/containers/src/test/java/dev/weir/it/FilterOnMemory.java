package dev.weir.it;

import dev.weir.it.clock.FakeClockSuite;
import dev.weir.it.http.BreakerClientsSpec;
import dev.weir.it.http.CallersDoingSpec;
import dev.weir.it.http.HttpSuite;
import dev.weir.it.oneclient.OneClientSpec;
import dev.weir.it.servlet.ServletSuite;
import org.junit.jupiter.api.Nested;

/** Every suite that applies to the servlet filter on the memory store. */
abstract class FilterOnMemory {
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
  class MaxKeys extends MaxKeysSpec {}

  @Nested
  class Servlet extends ServletSuite {}
}
