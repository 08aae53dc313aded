package dev.weir.servlet.support;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request whose form Jetty parses from Weir's copy. As without Weir, the body goes to one of the
 * form, the stream and the reader.
 */
final class JettyRequest extends ReplayedRequest {
  private final JettyForms forms;
  private boolean hasGivenStream;
  private boolean isBodyTaken;

  JettyRequest(
      HttpServletRequest request, ServletResponse response, BufferedBody body, JettyForms forms) {
    super(request, response, body);
    this.forms = forms;
    this.isBodyTaken = body.isEmpty();
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (hasReader()) {
      throw new IllegalStateException("getReader has been called for this request");
    }
    hasGivenStream = true;
    tellJetty();
    return stream();
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (hasGivenStream) {
      throw new IllegalStateException("getInputStream has been called for this request");
    }
    tellJetty();
    return super.getReader();
  }

  /** Jetty 12.0 parses no form once it has given out the stream. */
  private void tellJetty() throws IOException {
    ServletRequests.innermost(this).getInputStream();
  }

  @Override
  void onFirstRead() {
    if (!isBodyTaken) {
      isBodyTaken = true;
      removeAttribute(JettyForms.FIELDS);
    }
  }

  private void parseForm() {
    if (!isBodyTaken && forms.parse(body)) {
      isBodyTaken = true;
      // Versions differ in whether a stream that has been given out keeps the body.
      if (!hasStream() || body.rest() != null) {
        stream().skipBuffered();
      }
    }
  }

  @Override
  public @Nullable String getParameter(String name) {
    parseForm();
    return super.getParameter(name);
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    parseForm();
    return super.getParameterValues(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    parseForm();
    return super.getParameterNames();
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    parseForm();
    return super.getParameterMap();
  }

  @Override
  void restoreParts() {
    if (FormParser.isMultipart(ServletRequests.contentType(this))) {
      parseForm();
    }
  }
}
