package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Gaps;
import dev.weir.it.harness.Platform;
import dev.weir.it.harness.Rest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class Resteasy7TomcatIT extends ProviderInWar {
  @RegisterExtension
  static final Platform PLATFORM = Platform.provider(Container.TOMCAT_11, Rest.RESTEASY_7);

  @RegisterExtension static final Gaps GAPS = KnownGaps.RESTEASY;
}
