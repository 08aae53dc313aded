package dev.weir.it.launcher;

import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.security.HashLoginService;
import org.eclipse.jetty.security.UserStore;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.server.handler.ContextHandlerCollection;
import org.eclipse.jetty.util.DecoratedObjectFactory;

/** Jetty 12, in the environment that a subclass chooses. */
abstract class JettyLauncher extends Launcher {
  private final Server server = new Server();
  private final ContextHandlerCollection contexts = new ContextHandlerCollection();

  abstract ContextHandler webApp(String war, String contextPath);

  @Override
  final void start() throws Exception {
    var nobody = new HashLoginService("nobody"); // without which a login-config does not start
    nobody.setUserStore(new UserStore());
    server.addBean(nobody);
    server.setHandler(contexts);
    server.start();
  }

  @Override
  final int listen(String address) throws Exception {
    return open(new ServerConnector(server), address);
  }

  @Override
  final int listenForHttp2(String address) throws Exception {
    var http2 = new HTTP2CServerConnectionFactory(new HttpConfiguration());
    return open(new ServerConnector(server, http2), address);
  }

  private int open(ServerConnector connector, String address) throws Exception {
    connector.setHost(address);
    server.addConnector(connector);
    connector.start();
    return connector.getLocalPort();
  }

  @Override
  final int listenImpatiently(String address, int millis) throws Exception {
    var connector = new ServerConnector(server);
    connector.setIdleTimeout(millis);
    return open(connector, address);
  }

  @Override
  final Deployment deploy(String contextPath, String war) throws Exception {
    ContextHandler context = webApp(war, contextPath.isEmpty() ? "/" : contextPath);
    if (!hasWebSocket(contextPath)) {
      context.setAttribute(
          "org.eclipse.jetty.containerInitializerExclusionPattern", ".*WebSocket.*");
    }
    contexts.addHandler(context);
    context.start();
    if (hasWebSocket(contextPath)
        && context.getContext().getAttribute(DecoratedObjectFactory.ATTR)
            instanceof DecoratedObjectFactory objects) {
      objects.addDecorator(new PostConstructs());
    }
    return new Deployment(
        context.isAvailable(),
        context.getClassLoader(),
        () -> {
          context.stop();
          contexts.removeHandler(context);
          context.destroy();
        });
  }

  @Override
  final boolean owns(Thread thread) {
    return thread.getName().matches("(qtp|Scheduler-|Session-HouseKeeper-).*");
  }
}
