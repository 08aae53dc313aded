package dev.weir.benchmarks.http;

import jakarta.servlet.ServletContainerInitializer;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandlerCollection;

/** Jetty 12.1, with its ee10 environment. */
final class JettyServer implements Server {
  private final org.eclipse.jetty.server.Server jetty = new org.eclipse.jetty.server.Server();
  private final ServerConnector connector = new ServerConnector(jetty);
  private final ContextHandlerCollection contexts = new ContextHandlerCollection();

  JettyServer() throws Exception {
    connector.setHost("127.0.0.1");
    jetty.addConnector(connector);
    jetty.setHandler(contexts);
    jetty.start();
  }

  @Override
  public String start(String path, ServletContainerInitializer application) throws Exception {
    var context = new ServletContextHandler(path);
    context.addServletContainerInitializer(application);
    contexts.addHandler(context);
    context.start();
    return "http://127.0.0.1:" + connector.getLocalPort() + path;
  }
}
