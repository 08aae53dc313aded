package dev.weir.jaxrs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.weir.body.Content;
import dev.weir.body.Form;
import dev.weir.body.JettyForms;
import dev.weir.body.TomcatInput;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code @Context HttpServletRequest} gives a resource once the provider has read the body.
 */
final class InjectedRequest extends HttpServletRequestWrapper {
  private final Content content;
  private final ServletInputStream stream;
  private @Nullable String encoding;
  private @Nullable BufferedReader reader;
  private @Nullable Map<String, String[]> parameters;
  private boolean hasGivenBackParts;

  InjectedRequest(HttpServletRequest request, Content content) {
    super(request);
    this.content = content;
    this.stream = new Blocking(content.replay());
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return encoding == null ? super.getCharacterEncoding() : encoding;
  }

  /** Jetty ignores this once the body has been read. */
  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
    super.setCharacterEncoding(name);
    encoding = name;
  }

  /** Overrides the method of Servlet 6.1, which would pass this wrapper by. */
  @SuppressWarnings("MissingOverride")
  public void setCharacterEncoding(Charset charset) {
    encoding = charset.name();
  }

  @Override
  public ServletInputStream getInputStream() {
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      String charset = requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
      reader = new BufferedReader(new InputStreamReader(stream, charset));
    }
    return reader;
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (parameters == null) {
      giveBackParts();
      parameters = super.getParameterMap();
      String server = getServletContext().getServerInfo();
      if (Form.isParsed(getMethod(), server) && Form.isUrlEncoded(getContentType())) {
        var charset =
            requireNonNullElse(Form.charset(getCharacterEncoding()), Form.defaultCharset(server));
        var fields = Form.parameters(content, getContentType(), charset);
        if (!Form.isAmong(fields, parameters, getQueryString())) {
          parameters = Form.join(parameters, fields);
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

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    giveBackParts();
    return super.getParts();
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    giveBackParts();
    return super.getPart(name);
  }

  /** Lets the container parse a multipart form, unless it might find a part that Weir did not. */
  private void giveBackParts() {
    String type = getHeader("Content-Type");
    if (hasGivenBackParts || !Form.isMultipart(type) || content.isEmpty() || content.isBroken()) {
      return;
    }
    hasGivenBackParts = true;
    if (Form.isAmbiguous(content, type)) {
      return;
    }
    ServletRequest own = this;
    while (own instanceof ServletRequestWrapper wrapper) {
      own = wrapper.getRequest();
    }
    TomcatInput tomcat = TomcatInput.of(own);
    JettyForms jetty = JettyForms.of(own, ServletRequest.class);
    if (tomcat != null) {
      tomcat.unread(content.held());
      tomcat.releaseStream();
    } else if (jetty != null) {
      jetty.parseParts(this);
    }
  }

  private static final class Blocking extends ServletInputStream {
    private final InputStream in;
    private boolean isFinished;

    Blocking(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return noteEnd(in.read());
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return noteEnd(in.read(into, offset, length));
    }

    private int noteEnd(int result) {
      isFinished = result < 0;
      return result;
    }

    @Override
    public boolean isFinished() {
      return isFinished;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {
      throw new IllegalStateException(
          "Weir's JAX-RS provider has read this body. For a ReadListener, decide the rule at WeirFilter.");
    }
  }
}
