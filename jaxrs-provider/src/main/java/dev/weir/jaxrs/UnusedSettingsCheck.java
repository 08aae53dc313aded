package dev.weir.jaxrs;

import dev.weir.servlet.support.ServletDeployment;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.ServletContext;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.cxf.jaxrs.utils.JAXRSUtils;
import org.apache.cxf.transport.http.AbstractHTTPDestination;
import org.jspecify.annotations.Nullable;

/**
 * Internal: on CXF the provider may have to build its Weir without the servlet context, which only
 * a request shows. If that holds settings, it is too late to stop the start, so requests fail.
 */
@PreMatching
public final class UnusedSettingsCheck implements ContainerRequestFilter {
  private static final String ADVICE =
      "Weir's JAX-RS provider started with no servlet context, so it cannot use %s, and answers 500."
          + " In a WAR, list the fragment weir in absolute-ordering. Elsewhere, use properties or"
          + " weir.yaml on the class path, and beside a filter give both one Weir: new"
          + " WeirFilter(weir), new WeirFeature(weir).";

  private final ThrottledLog log = new ThrottledLog(Level.ERROR);
  private final Set<String> properties;
  private volatile boolean hasPassed;

  /** Takes the names of the application's properties, which win over what the context has. */
  UnusedSettingsCheck(Set<String> properties) {
    this.properties = properties;
  }

  @Override
  public void filter(ContainerRequestContext request) throws IOException {
    if (hasPassed) {
      return;
    }
    Object context = JAXRSUtils.getCurrentMessage().get(AbstractHTTPDestination.HTTP_CONTEXT);
    String unused = context instanceof ServletContext shown ? unusedIn(shown) : null;
    if (unused == null) {
      hasPassed = true;
    } else {
      log.sampled(count -> ADVICE.formatted(unused));
      request.abortWith(Response.serverError().build());
    }
  }

  private @Nullable String unusedIn(ServletContext context) throws IOException {
    if (new ServletDeployment(context).hasWeir()) {
      return "the Weir that the application has";
    }
    for (String name : Collections.list(context.getInitParameterNames())) {
      if (name.startsWith(Parameter.PREFIX) && !properties.contains(name)) {
        return "the context-param " + name;
      }
    }
    for (String file : List.of("/WEB-INF/weir.yaml", "/WEB-INF/weir.yml")) {
      if (!properties.contains(Parameter.PREFIX + "config") && context.getResource(file) != null) {
        return file;
      }
    }
    return null;
  }
}
