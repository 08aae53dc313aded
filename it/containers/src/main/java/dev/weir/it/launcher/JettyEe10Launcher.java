package dev.weir.it.launcher;

import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.server.handler.ContextHandler;

/** Jetty with Jakarta EE 10. */
public final class JettyEe10Launcher extends JettyLauncher {
  public static void main(String[] args) throws Exception {
    new JettyEe10Launcher().serve();
  }

  @Override
  ContextHandler webApp(String war, String contextPath) {
    return new WebAppContext(war, contextPath);
  }
}
