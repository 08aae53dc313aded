package dev.weir.servlet.support;

import static dev.weir.servlet.support.ServletRequests.contentType;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives a body that a rule has read back to Tomcat or Jetty, so that the container's own parsers,
 * limits and errors apply, and earlier filters and error pages see the form. The Servlet API has no
 * way to do that, so {@link TomcatInput} and {@link JettyForms} use reflection. Where that fails,
 * and in other containers, the application gets a {@link ParsedFormRequest}.
 */
final class ContainerBody {
  private final HttpServletRequest request;
  private final @Nullable TomcatInput tomcat;
  private final @Nullable JettyForms jetty;
  private final boolean wasStreamTaken;

  /** To give a body back, this must be made before the stream is asked for. */
  ContainerBody(HttpServletRequest wrapped) {
    request = ServletRequests.innermost(wrapped);
    tomcat = TomcatInput.of(request);
    jetty = JettyForms.of(request);
    wasStreamTaken = tomcat != null && tomcat.hasGivenStream();
  }

  /** The request to pass on, which has its whole body. */
  static HttpServletRequest wrap(
      HttpServletRequest request, ServletResponse response, BufferedBody body) {
    if (request instanceof ReplayedRequest
        || request instanceof TomcatRequest
        || (request instanceof ServletRequestWrapper wrapper
            && (wrapper.isWrapperFor(ReplayedRequest.class)
                || wrapper.isWrapperFor(TomcatRequest.class)))) {
      return request;
    }
    if (body.origin() == BufferedBody.Origin.SERVER) {
      var container = new ContainerBody(request);
      if (container.tomcat != null) {
        return new TomcatRequest(request, response, container.tomcat);
      }
      if (container.jetty != null) {
        return new JettyRequest(request, response, body, container.jetty);
      }
    }
    return new ParsedFormRequest(request, response, body);
  }

  /** Whether this is the container's own stream. A filter's may give other bytes. */
  boolean isOwn(InputStream stream) {
    String type = stream.getClass().getName();
    return (tomcat != null && type.equals("org.apache.catalina.connector.CoyoteInputStream"))
        || (jetty != null && type.equals(request.getClass().getPackageName() + ".HttpInput"));
  }

  /**
   * Takes what was read from the container's own stream. A multipart form that parsers may differ
   * on is parsed at once, so that the container's reading is counted too.
   */
  void restore(BufferedBody body, InputStream stream) throws IOException {
    boolean isAmbiguous = FormParser.isAmbiguous(body, contentType(request));
    Map<String, List<String>> fields = new LinkedHashMap<>();
    if (tomcat != null) {
      unread(tomcat, body);
      if (isAmbiguous) {
        // Parameters first, or the lack of a multipart-config would spoil them.
        boolean hasParameters = addParameters(fields);
        if (!addParts(fields) && !hasParameters) {
          tomcat.forgetFailedParse();
        }
        tomcat.reopen();
        stream.transferTo(OutputStream.nullOutputStream());
        unread(tomcat, body);
      }
    } else if (jetty != null) {
      jetty.releaseStream();
      // Parse a small form now: an error page gets no wrapper that could do it on demand.
      boolean isSmallForm = FormParser.isUrlEncoded(contentType(request)) && body.rest() == null;
      if (isAmbiguous || (isSmallForm && !body.isEmpty())) {
        jetty.parse(body);
      }
      // Jetty reports broken parameters just once, which is left to the application.
      if (isAmbiguous && addParts(fields)) {
        addParameters(fields);
      }
    }
    body.setServerFields(fields);
    body.setOrigin(BufferedBody.Origin.SERVER);
  }

  private void unread(TomcatInput tomcat, BufferedBody body) {
    tomcat.unread(body.buffer());
    if (!wasStreamTaken) {
      tomcat.releaseStream();
    }
  }

  /** Says whether the container could parse them. */
  private boolean addParameters(Map<String, List<String>> fields) {
    try {
      request
          .getParameterMap()
          .forEach((name, values) -> Collections.addAll(valuesOf(name, fields), values));
      return true;
    } catch (RuntimeException e) {
      return false; // It may be only the query that is malformed, so there can still be parts.
    }
  }

  /** Says whether the container could parse them. */
  private boolean addParts(Map<String, List<String>> fields) {
    try {
      for (Part part : request.getParts()) {
        try (InputStream in = part.getInputStream()) {
          valuesOf(part.getName(), fields).add(new String(in.readAllBytes(), UTF_8));
        }
      }
      return true;
    } catch (IOException | ServletException | RuntimeException e) {
      return false;
    }
  }

  private static List<String> valuesOf(@Nullable String name, Map<String, List<String>> fields) {
    return fields.computeIfAbsent(Objects.toString(name, ""), key -> new ArrayList<>(1));
  }
}
