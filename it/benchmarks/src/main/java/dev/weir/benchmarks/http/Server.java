package dev.weir.benchmarks.http;

import jakarta.servlet.Filter;
import jakarta.servlet.Servlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.Optional;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.core.StandardServer;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.servlet.ServletContainer;

/** A Tomcat on loopback, which ends with this JVM. */
public final class Server {
  private final Tomcat tomcat = new Tomcat();
  private final Connector connector = new Connector();

  public Server() throws LifecycleException {
    tomcat.setSilent(true);
    tomcat.setBaseDir(new File("target/tomcat").getAbsolutePath());
    ((StandardServer) tomcat.getServer()).setUtilityThreadsAsDaemon(true);
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setPort(0);
    tomcat.setConnector(connector);
    tomcat.getHost(); // A server that starts without one logs an error.
    tomcat.start();
  }

  /** Starts an application, and returns the URI that its servlet's paths begin with. */
  public String deploy(String name, Servlet servlet, Optional<Filter> limiter) {
    Context context = new StandardContext();
    // Paths of one length, so that all requests are.
    context.setPath("/%08x".formatted(name.hashCode()));
    context.addLifecycleListener(new Tomcat.FixContextListener());
    Tomcat.addServlet(context, "api", servlet).setLoadOnStartup(1);
    context.addServletMappingDecoded("/api/*", "api");
    limiter.ifPresent(filter -> add(filter, context));
    tomcat.getHost().addChild(context);
    return "http://127.0.0.1:" + connector.getLocalPort() + context.getPath() + "/api";
  }

  /** Starts an application, checks its headers, and returns the URI of its one resource. */
  URI deploy(String name, Contestant contestant, boolean isJersey) throws IOException {
    String api =
        isJersey
            ? deploy(name, jersey(contestant), Optional.empty())
            : deploy(name, new OrderServlet(), contestant.servletFilter());
    URI uri = URI.create(api + "/orders/7");
    URLConnection probe = uri.toURL().openConnection();
    probe.getInputStream().close();
    if ((probe.getHeaderField("X-RateLimit-Remaining") == null)
        != (contestant == Contestant.BARE)) {
      throw new IllegalStateException(
          name + " sends the wrong headers: " + probe.getHeaderFields());
    }
    return uri;
  }

  private static Servlet jersey(Contestant contestant) {
    var application =
        new ResourceConfig(OrderResource.class).property("jakarta.ws.rs.loadServices", false);
    contestant.register(application);
    return new ServletContainer(application);
  }

  private static void add(Filter filter, Context context) {
    var definition = new FilterDef();
    definition.setFilterName("limiter");
    definition.setFilter(filter);
    context.addFilterDef(definition);
    var mapping = new FilterMap();
    mapping.setFilterName("limiter");
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
  }

  /** The least that a resource can do. */
  @Path("orders/{id}")
  public static final class OrderResource {
    @GET
    @Produces("text/plain")
    public String get() {
      return "ok";
    }
  }

  private static final class OrderServlet extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.setContentType("text/plain");
      response.getOutputStream().write(new byte[] {'o', 'k'});
    }
  }
}
