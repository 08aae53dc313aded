package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecondCopyJettyIT extends SecondCopySpec {
  @RegisterExtension static final Platform PLATFORM = new Platform(Container.JETTY_WITH_WEIR);
}
