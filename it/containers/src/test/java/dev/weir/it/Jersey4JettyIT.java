package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Gaps;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Rest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class Jersey4JettyIT extends ProviderInWar {
  @RegisterExtension
  static final Platform PLATFORM = Platform.provider(Container.JETTY_EE11, Rest.JERSEY_4);

  @RegisterExtension static final Gaps GAPS = KnownGaps.JERSEY_ON_JETTY;
}
