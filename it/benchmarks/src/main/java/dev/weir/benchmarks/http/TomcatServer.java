package dev.weir.benchmarks.http;

import jakarta.servlet.ServletContainerInitializer;
import java.io.File;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;

/** Tomcat 10.1. */
public final class TomcatServer implements Server {
  /** It warns of each refusal, which would time the terminal. Held, or the level is forgotten. */
  private static final Logger FILTERS = Logger.getLogger("org.apache.catalina.filters");

  private final Tomcat tomcat = new Tomcat();
  private final Connector connector = new Connector();

  public TomcatServer() throws LifecycleException {
    FILTERS.setLevel(Level.SEVERE);
    tomcat.setSilent(true);
    tomcat.setBaseDir(new File("target/tomcat").getAbsolutePath());
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setPort(0);
    tomcat.setConnector(connector);
    tomcat.getHost(); // A server that starts without one logs an error.
    tomcat.start();
  }

  @Override
  public String start(String path, ServletContainerInitializer application) {
    Context context = new StandardContext();
    context.setPath(path);
    context.addLifecycleListener(new Tomcat.FixContextListener());
    context.addServletContainerInitializer(application, null);
    tomcat.getHost().addChild(context);
    return "http://127.0.0.1:" + connector.getLocalPort() + path;
  }
}
