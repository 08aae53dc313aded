package dev.weir.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Container;
import dev.weir.it.harness.Server;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** One container with the application in it. */
final class Node implements AutoCloseable {
  final Container container;
  final Server server;
  final Path log;
  private final Supplier<War> war;
  private volatile App app;

  Node(Container container, Path folder, Supplier<War> war) throws IOException {
    this.container = container;
    this.war = war;
    log = folder.resolve(container + ".log");
    server = new Server(container, Files.createDirectory(folder.resolve(container.name())), log);
    deploy();
  }

  /** Null during a redeployment. */
  App app() {
    return app;
  }

  /** Without waiting for the requests in flight. Returns the application that has gone. */
  App redeploy() {
    App old = app;
    app = null;
    old.undeploy();
    deploy();
    return old;
  }

  private void deploy() {
    App next = server.deploy(war.get());
    assertThat(next.started()).as(next::log).isTrue();
    app = next;
  }

  @Override
  public void close() {
    server.close();
  }
}
