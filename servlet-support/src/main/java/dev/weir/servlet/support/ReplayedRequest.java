package dev.weir.servlet.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request whose stream and reader give Weir's copy of the body. Subclasses provide its form. */
abstract class ReplayedRequest extends AsyncRequestWrapper {
  final BufferedBody body;
  private @Nullable String encoding;
  private @Nullable ReplayedStream stream;
  private @Nullable BufferedReader reader;

  ReplayedRequest(HttpServletRequest request, ServletResponse response, BufferedBody body) {
    super(request, response);
    this.body = body;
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
      if (name != null && FormParser.charset(name) == null) {
        throw new UnsupportedEncodingException(name);
      }
      readAs(name);
    }
  }

  /** Overrides the method of Servlet 6.1, which would pass this wrapper by. */
  @SuppressWarnings("MissingOverride")
  public void setCharacterEncoding(Charset charset) {
    try {
      setCharacterEncoding(charset.name());
    } catch (UnsupportedEncodingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  void readAs(@Nullable String encoding) {
    this.encoding = encoding;
  }

  /** Called before the first byte is read from the stream or the reader. */
  void onFirstRead() {}

  /** Called before the container is asked for the parts of a form. */
  void restoreParts() {}

  /** The charset that the request names, if it is a known one. */
  final Charset charset(Charset otherwise) {
    return Objects.requireNonNullElse(FormParser.charset(getCharacterEncoding()), otherwise);
  }

  final boolean hasStream() {
    return stream != null;
  }

  final boolean hasReader() {
    return reader != null;
  }

  final ReplayedStream stream() {
    if (stream == null) {
      stream = newStream();
    }
    return stream;
  }

  ReplayedStream newStream() {
    return new ReplayedStream(this, body, this::onFirstRead);
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    return stream();
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      String name = Objects.requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
      reader = new BufferedReader(new InputStreamReader(stream(), name));
    }
    return reader;
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    restoreParts();
    return super.getParts();
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    restoreParts();
    return super.getPart(name);
  }
}
