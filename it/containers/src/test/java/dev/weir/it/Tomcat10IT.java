package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class Tomcat10IT extends FilterOnMemory {
  @RegisterExtension static final Platform PLATFORM = new Platform(Container.TOMCAT_10);

  @Nested
  class Reload extends TomcatReloadSpec {}
}
