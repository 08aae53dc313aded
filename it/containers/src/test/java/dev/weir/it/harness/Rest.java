package dev.weir.it.harness;

import java.nio.file.Path;
import java.util.List;

/** A JAX-RS runtime: the module of {@code it/runtimes} that copies its jars, and its servlet. */
public enum Rest {
  JERSEY_3("jersey-3", "org.glassfish.jersey.servlet.ServletContainer"),
  JERSEY_4("jersey-4", JERSEY_3.servlet),
  RESTEASY_6("resteasy-6", "org.jboss.resteasy.plugins.server.servlet.HttpServlet30Dispatcher"),
  RESTEASY_7("resteasy-7", RESTEASY_6.servlet),
  RESTEASY_UNDERTOW("resteasy-undertow", RESTEASY_6.servlet),
  CXF_4_1("cxf-4.1", "org.apache.cxf.jaxrs.servlet.CXFNonSpringJaxrsServlet"),
  CXF_4_2("cxf-4.2", CXF_4_1.servlet);

  private final String module;
  final String servlet;

  Rest(String module, String servlet) {
    this.module = module;
    this.servlet = servlet;
  }

  List<Path> jarsWithout(String regex) {
    return War.jarsIn(Path.of("..", "runtimes", module, "target", "jars")).stream()
        .filter(jar -> !jar.getFileName().toString().matches(".*(" + regex + ").*"))
        .toList();
  }
}
