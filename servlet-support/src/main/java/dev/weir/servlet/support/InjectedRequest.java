package dev.weir.servlet.support;

import static java.util.Objects.requireNonNull;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import dev.weir.http.Request;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code @Context HttpServletRequest} gives a JAX-RS resource once the provider has read the
 * body. The runtime reads its own copy of the body, so the container gets it back only if the
 * resource asks for the parts of a form.
 */
public final class InjectedRequest extends ReplayedRequest {
  private @Nullable Map<String, String[]> parameters;
  private boolean arePartsRestored;

  private InjectedRequest(HttpServletRequest request, ServletResponse response, BufferedBody body) {
    super(request, response, body);
  }

  /** Wraps a request with the body that a rule has read through this view of it. */
  public static HttpServletRequest of(
      HttpServletRequest request, ServletResponse response, Request view) {
    var body = (BufferedBody) requireNonNull(view.attribute(BufferedBody.ATTRIBUTE));
    return new InjectedRequest(request, response, body);
  }

  /** This wrapper is no part of the filter chain, so an async cycle goes on without it. */
  @Override
  public AsyncContext startAsync() {
    return getRequest().startAsync();
  }

  @Override
  ReplayedStream newStream() {
    return new ReplayedStream(this, body, () -> {}) {
      @Override
      public void setReadListener(ReadListener listener) {
        throw new IllegalStateException(
            "Weir's JAX-RS provider has read this body. For a ReadListener, decide the rule at WeirFilter.");
      }
    };
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (parameters == null) {
      restoreParts();
      parameters = super.getParameterMap();
      String server = getServletContext().getServerInfo();
      if (FormParameters.isParsed(getMethod(), server)
          && FormParser.isUrlEncoded(getContentType())) {
        var charset = charset(FormParameters.defaultCharset(server));
        var fields = FormParser.parameters(body, getContentType(), charset);
        if (!FormParameters.areAmong(fields, parameters, getQueryString())) {
          parameters = FormParameters.join(parameters, fields);
        }
      }
    }
    return parameters;
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null ? null : values[0];
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  /** Lets the container parse a multipart form, unless it might find a part that Weir did not. */
  @Override
  void restoreParts() {
    String type = ServletRequests.contentType(this);
    if (arePartsRestored || !FormParser.isMultipart(type) || body.isEmpty() || body.isBroken()) {
      return;
    }
    arePartsRestored = true;
    if (FormParser.isAmbiguous(body, type)) {
      return;
    }
    HttpServletRequest own = ServletRequests.innermost(this);
    TomcatInput tomcat = TomcatInput.of(own);
    JettyForms jetty = JettyForms.of(own);
    if (tomcat != null) {
      tomcat.unread(body.buffer());
      tomcat.releaseStream();
    } else if (jetty != null) {
      jetty.parseParts(this);
    }
  }
}
