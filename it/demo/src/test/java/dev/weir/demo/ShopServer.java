package dev.weir.demo;

import dev.weir.servlet.WeirFilter;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Objects;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Runs the shop's WAR in Jetty, on loopback only. */
public final class ShopServer {
  private ShopServer() {}

  /** Takes the WAR's path and a port, and serves until the process is stopped. */
  public static void main(String[] args) throws Exception {
    if (!args[1].matches("\\d{1,5}") || Integer.parseInt(args[1]) > 65_535) {
      exit("demo.port is a number up to 65535, not \"" + args[1] + "\".");
    }
    int port = Integer.parseInt(args[1]);
    Server server = create(args[0], port, InstantSource.system());
    try {
      ((ServerConnector) server.getConnectors()[0]).open();
    } catch (IOException e) {
      exit(
          "The demo cannot listen on port %d (%s). Try another: mvn -Pdemo -Ddemo.port=%d"
              .formatted(
                  port,
                  Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                  port == 9090 ? 9091 : 9090));
    }
    server.start();
    System.out.printf("%nThe Weir demo is at %s (Ctrl-C stops it)%n%n", server.getURI());
    // Never returns: on Ctrl-C, Maven would go on to build the next module.
    Thread.currentThread().join();
  }

  /** Ends Maven too, which would bury an exception's message in its own. */
  private static void exit(String message) {
    System.err.println(message);
    System.exit(1);
  }

  static Server start(String war, int port, InstantSource clock) throws Exception {
    Server server = create(war, port, clock);
    server.start();
    return server;
  }

  private static Server create(String war, int port, InstantSource clock) {
    WebAppContext shop = new WebAppContext(war, "/");
    shop.setAttribute(WeirFilter.CLOCK, clock);
    shop.setThrowUnavailableOnStartupException(true);

    Server server = new Server();
    ServerConnector connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    connector.setPort(port);
    server.addConnector(connector);
    server.setHandler(shop);
    server.setStopAtShutdown(true);
    return server;
  }
}
