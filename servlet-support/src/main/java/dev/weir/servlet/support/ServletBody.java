package dev.weir.servlet.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Opens the body of a servlet request for the rules, and then gives it back to the container if it
 * can. {@link ServletRequestView#request()} adds the wrapper that does the rest.
 */
final class ServletBody {
  final HttpServletRequest request;
  private @Nullable ContainerBody container;
  private @Nullable InputStream stream;

  ServletBody(HttpServletRequest request) {
    this.request = request;
  }

  InputStream open() throws IOException {
    container = new ContainerBody(request);
    try {
      stream = request.getInputStream();
      return stream;
    } catch (IllegalStateException e) {
      // An earlier filter has asked for the reader, which rules the stream out.
      return new Encoded(
          request.getReader(), Objects.requireNonNullElse(charset(), ISO_8859_1.name()));
    }
  }

  void restore(BufferedBody body) {
    if (container == null || stream == null || body.isBroken()) {
      return;
    }
    try {
      if (container.isOwn(stream)) {
        container.restore(body, stream);
      } else if (body.rest() == null && startsAgain()) {
        body.setOrigin(BufferedBody.Origin.COPYING_FILTER);
      }
    } catch (IOException | IllegalStateException e) {
      // The application gets Weir's copy.
    }
  }

  /** Whether a filter keeps a copy of the body, and gives each caller a new stream of it. */
  @SuppressWarnings("ReferenceEquality")
  private boolean startsAgain() throws IOException {
    InputStream second = request.getInputStream();
    return second != stream && second.read() >= 0;
  }

  @Nullable String charset() {
    return request.getCharacterEncoding();
  }

  List<String> parameterValues(String name) {
    String type = ServletRequests.contentType(request);
    if (isContainerRequest(request)
        && !FormParser.isUrlEncoded(type)
        && !FormParser.isMultipart(type)) {
      return List.of(); // There is only the query, and Tomcat 11 reports a malformed one just once.
    }
    String[] values = request.getParameterValues(name);
    return values == null ? List.of() : Arrays.asList(values);
  }

  /** A wrapper or a mock request may have parameters from anywhere. */
  private static boolean isContainerRequest(HttpServletRequest request) {
    return !(request instanceof ServletRequestWrapper)
        && (JettyStream.isJetty(request)
            || request.getClass().getName().startsWith("org.apache.catalina."));
  }

  /** Turns characters into bytes again. */
  private static final class Encoded extends InputStream {
    private final Reader reader;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Writer writer;
    private final char[] chars = new char[1024];
    private InputStream ready = nullInputStream();

    Encoded(Reader reader, String charset) throws IOException {
      this.reader = reader;
      this.writer = new OutputStreamWriter(bytes, charset);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      while (length > 0 && ready.available() == 0) {
        int count = reader.read(chars);
        if (count < 0) {
          return -1;
        }
        writer.write(chars, 0, count);
        writer.flush();
        ready = new ByteArrayInputStream(bytes.toByteArray());
        bytes.reset();
      }
      return length == 0 ? 0 : ready.read(into, offset, length);
    }
  }
}
