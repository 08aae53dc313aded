package dev.weir.it.launcher;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.ContextConfig;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.modeler.Registry;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Tomcat 10.1 or 11, whichever is on the class path. */
public final class TomcatLauncher extends Launcher {
  private final Tomcat tomcat = new Tomcat();

  public static void main(String[] args) throws Exception {
    new TomcatLauncher().serve();
  }

  @Override
  void start() throws IOException, LifecycleException {
    Registry.disableRegistry();
    tomcat.setBaseDir(System.getProperty("java.io.tmpdir"));
    Files.createDirectories(tomcat.getHost().getAppBaseFile().toPath());
    tomcat.enableNaming();
    tomcat.start();
  }

  @Override
  int listen(String address) {
    return open(new Connector(), address);
  }

  @Override
  int listenForHttp2(String address) {
    var connector = new Connector();
    var http2 = new Http2Protocol();
    // An async handler may write on to a cancelled stream's response, which is then another's.
    http2.setDiscardRequestsAndResponses(true);
    connector.addUpgradeProtocol(http2);
    return open(connector, address);
  }

  private int open(Connector connector, String address) {
    connector.setProperty("address", address);
    // Jersey writes on to an SSE response that Tomcat has recycled, and so to another connection.
    connector.setProperty("processorCache", "0");
    connector.setProperty("useVirtualThreads", System.getProperty("virtual.threads", "false"));
    connector.setPort(0);
    tomcat.getService().addConnector(connector);
    return connector.getLocalPort();
  }

  @Override
  int listenImpatiently(String address, int millis) {
    var connector = new Connector();
    connector.setProperty("connectionTimeout", Integer.toString(millis));
    return open(connector, address);
  }

  @Override
  Deployment deploy(String contextPath, String war) {
    var context = new StandardContext();
    context.setFailCtxIfServletStartFails(true); // as Jetty does
    context.setUnloadDelay(200); // how long an undeploy waits for requests before it stops filters
    context.setPath(contextPath);
    context.setDocBase(war);
    context.setUseNaming(hasWebSocket(contextPath)); // without which no @PostConstruct is run
    if (!hasWebSocket(contextPath)) {
      context.setContainerSciFilter("WsSci");
    }
    var config = new ContextConfig();
    config.setDefaultWebXml(tomcat.noDefaultWebXmlPath());
    context.addLifecycleListener(config);
    ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);

    // What a distribution's conf/web.xml gives, without JSP.
    Tomcat.addDefaultMimeTypeMappings(context);
    Tomcat.addServlet(context, "default", new DefaultServlet()).setOverridable(true);
    context.addServletMappingDecoded("/", "default");

    tomcat.getHost().addChild(context);
    return new Deployment(
        context.getState().isAvailable(),
        context.getLoader().getClassLoader(),
        () -> tomcat.getHost().removeChild(context));
  }

  @Override
  boolean owns(Thread thread) {
    return thread
        .getName()
        .matches(
            "(http-nio|Catalina-utility|container|ForkJoinPool-1|VirtualThread)-.*|WebSocket background processing.*");
  }
}
