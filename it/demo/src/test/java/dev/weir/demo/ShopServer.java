package dev.weir.demo;

import dev.weir.servlet.WeirFilter;
import java.time.InstantSource;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Runs the shop's WAR in Jetty, on loopback only. */
public final class ShopServer {
  private ShopServer() {}

  /** Takes the WAR's path and a port, and serves until the process is stopped. */
  public static void main(String[] args) throws Exception {
    Server server = start(args[0], Integer.parseInt(args[1]), InstantSource.system());
    System.out.printf("%nThe Weir demo is at %s (Ctrl-C stops it)%n%n", server.getURI());
    // Never returns: on Ctrl-C, Maven would go on to build the next module.
    Thread.currentThread().join();
  }

  static Server start(String war, int port, InstantSource clock) throws Exception {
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
    server.start();
    return server;
  }
}
