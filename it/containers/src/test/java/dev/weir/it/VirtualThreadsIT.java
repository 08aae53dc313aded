package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledForJreRange(min = JRE.JAVA_21)
class VirtualThreadsIT extends FilterOnMemory {
  @RegisterExtension static final Platform PLATFORM = new Platform(Container.TOMCAT_11_VIRTUAL);

  @Test
  void requestsRunOnVirtualThreads(Deployer deployer) {
    App app = deployer.deploy("limit: 1/h");

    assertThat(app.get("/control/thread").send().body()).startsWith("VirtualThread");
  }
}
