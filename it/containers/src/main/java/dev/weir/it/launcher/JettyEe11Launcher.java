package dev.weir.it.launcher;

import org.eclipse.jetty.ee11.webapp.WebAppContext;
import org.eclipse.jetty.server.handler.ContextHandler;

/** Jetty with Jakarta EE 11. */
public final class JettyEe11Launcher extends JettyLauncher {
  public static void main(String[] args) throws Exception {
    new JettyEe11Launcher().serve();
  }

  @Override
  ContextHandler webApp(String war, String contextPath) {
    return new WebAppContext(war, contextPath);
  }
}
