package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecondCopyTomcatIT extends SecondCopySpec {
  @RegisterExtension static final Platform PLATFORM = new Platform(Container.TOMCAT_WITH_WEIR);
}
