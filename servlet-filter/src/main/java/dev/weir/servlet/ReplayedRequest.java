package dev.weir.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.body.Content;
import dev.weir.body.Form;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request whose body Weir has read, which gives it in each way that the container would. */
final class ReplayedRequest extends HttpServletRequestWrapper {
  private final HttpServletRequest below;
  private final Content content;
  private final @Nullable ServletResponse response;
  private @Nullable String encoding;
  private @Nullable ServletInputStream stream;
  private @Nullable BufferedReader reader;
  private @Nullable Map<String, List<String>> fields;
  private @Nullable List<Part> parts;

  ReplayedRequest(HttpServletRequest request, @Nullable ServletResponse response, Content content) {
    super(request);
    this.below = request;
    this.response = response;
    this.content = content;
  }

  /** The container would go on with its own request, which has no body left. */
  @Override
  public AsyncContext startAsync() {
    return response == null ? super.startAsync() : startAsync(this, response);
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return encoding == null ? super.getCharacterEncoding() : encoding;
  }

  /** Jetty ignores this once the body has been read. */
  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
    if (reader == null) {
      super.setCharacterEncoding(name);
      if (name != null && Form.charset(name) == null) {
        throw new UnsupportedEncodingException(name);
      }
      encoding = name;
      fields = null;
    }
  }

  /** Overrides the method of Servlet 6.1, which would pass this wrapper by. */
  @SuppressWarnings("MissingOverride")
  public void setCharacterEncoding(Charset charset) {
    if (reader == null) {
      encoding = charset.name();
      fields = null;
    }
  }

  @Override
  public ServletInputStream getInputStream() {
    if (stream == null) {
      stream = new ReplayedStream(this, content);
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      String name = Objects.requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
      reader = new BufferedReader(new InputStreamReader(getInputStream(), name));
    }
    return reader;
  }

  @Override
  public @Nullable String getParameter(String name) {
    String first = super.getParameter(name);
    List<String> inBody = fields().get(name);
    return first != null || inBody == null ? first : inBody.get(0);
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    String[] first = super.getParameterValues(name);
    List<String> inBody = fields().get(name);
    return inBody == null ? first : Form.join(first, inBody);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  /** Not kept, as Tomcat puts the parameters of a forward underneath this wrapper. */
  @Override
  public Map<String, String[]> getParameterMap() {
    return Form.join(super.getParameterMap(), fields());
  }

  private Map<String, List<String>> fields() {
    if (fields == null) {
      String type = getContentType();
      boolean isParsed =
          Form.isMultipart(type)
              || (Form.isUrlEncoded(type)
                  && (getMethod().equals("POST") || (getMethod().equals("PUT") && isOnJetty())));
      Map<String, List<String>> parsed =
          isParsed
              ? Form.parameters(content, type, charset(isOnJetty() ? UTF_8 : ISO_8859_1))
              : Map.of();
      fields = isKnownBelow(parsed) ? Map.of() : parsed;
    }
    return fields;
  }

  /** Only a wrapper that was there before this one can have parsed the same form. */
  private boolean isKnownBelow(Map<String, List<String>> parsed) {
    return below instanceof ServletRequestWrapper
        && Form.isAmong(parsed, below.getParameterMap(), below.getQueryString());
  }

  /** Jetty departs from the specification: it parses a PUT too, and a form as UTF-8. */
  private boolean isOnJetty() {
    return getServletContext().getServerInfo().startsWith("jetty");
  }

  private Charset charset(Charset otherwise) {
    return Objects.requireNonNullElse(Form.charset(getCharacterEncoding()), otherwise);
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    if (content.isEmpty() || !Form.isMultipart(getContentType())) {
      return super.getParts();
    }
    if (parts == null) {
      parts =
          Form.parts(content, getContentType(), charset(UTF_8)).stream()
              .<Part>map(section -> new ReplayedPart(section, getServletContext()))
              .toList();
    }
    return new ArrayList<>(parts);
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    return getParts().stream().filter(part -> name.equals(part.getName())).findFirst().orElse(null);
  }
}
