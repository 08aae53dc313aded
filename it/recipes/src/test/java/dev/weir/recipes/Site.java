package dev.weir.recipes;

import dev.weir.FakeClock;
import dev.weir.servlet.LastFilter;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.ValveBase;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** A web application in a folder, on Tomcat, on loopback, with a fake clock. */
final class Site implements AutoCloseable {
  /** A request with this header seems to come from that address. */
  static final String PEER = "Test-Peer";

  /** A request with this header seems to be signed in under that name. */
  static final String USER = "Test-User";

  interface Handler {
    void handle(HttpServletRequest request, HttpServletResponse response) throws Exception;
  }

  final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  final Tomcat tomcat = new Tomcat();
  final Context context;
  final Code code;
  private final Path webapp;

  Site(Path folder) throws IOException {
    webapp = Files.createDirectories(folder.resolve("webapp"));
    code = new Code(webapp.resolve("WEB-INF/classes"));
    tomcat.setBaseDir(folder.toString());
    tomcat.setSilent(true);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.setAddDefaultWebXmlToWebapp(false);
    tomcat.getEngine().getPipeline().addValve(new Disguise());
    context = tomcat.addWebapp("", webapp.toString());
    // The class path has Spring Boot, which must not start itself here.
    ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
    context.setContainerSciFilter("^(org|ch)\\.");
    context.getServletContext().setAttribute(WeirFilter.CLOCK, clock);
  }

  Site file(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(webapp.resolve("WEB-INF")).resolve(name), text);
    return this;
  }

  /** Adds a filter behind those so far. */
  Site filter(Filter filter) {
    var definition = new FilterDef();
    definition.setFilterName("filter-" + context.findFilterDefs().length);
    definition.setFilter(filter);
    definition.setFilterClass(filter.getClass().getName());
    context.addFilterDef(definition);
    var mapping = new FilterMap();
    mapping.setFilterName(definition.getFilterName());
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
    return this;
  }

  /** Adds Weir's filter, with these rules. */
  Site weir(String rules) throws IOException {
    return file("weir.yaml", rules).filter(new WeirFilter());
  }

  /** Starts, with a servlet for every path that has no other. */
  Visitor serve(Handler handler) throws LifecycleException {
    Tomcat.addServlet(
        context,
        "application",
        new HttpServlet() {
          @Override
          protected void service(HttpServletRequest request, HttpServletResponse response)
              throws ServletException {
            try {
              handler.handle(request, response);
            } catch (Exception e) {
              throw new ServletException(e);
            }
          }
        });
    context.addServletMappingDecoded("/", "application");
    filter(new LastFilter()); // as a WAR has by itself
    tomcat.start();
    return visitor();
  }

  Visitor serveOk() throws LifecycleException {
    return serve((request, response) -> response.getWriter().write("ok"));
  }

  Visitor visitor() {
    return new Visitor(tomcat.getConnector().getLocalPort());
  }

  void advanceSeconds(long seconds) {
    clock.advance(Duration.ofSeconds(seconds));
  }

  @Override
  public void close() throws LifecycleException {
    tomcat.stop();
    tomcat.destroy();
  }

  private static final class Disguise extends ValveBase {
    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
      String peer = request.getHeader(PEER);
      request.setRemoteAddr(peer != null ? peer : "127.0.0.1");
      String user = request.getHeader(USER);
      if (user != null) {
        request.setUserPrincipal(() -> user);
      }
      getNext().invoke(request, response);
    }
  }
}
