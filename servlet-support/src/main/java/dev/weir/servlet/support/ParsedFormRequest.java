package dev.weir.servlet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import dev.weir.body.FormPart;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request whose form Weir parses, as the container cannot be given the body back. */
final class ParsedFormRequest extends ReplayedRequest {
  private final HttpServletRequest below;
  private @Nullable Map<String, List<String>> fields;
  private @Nullable List<Part> parts;

  ParsedFormRequest(HttpServletRequest request, ServletResponse response, BufferedBody body) {
    super(request, response, body);
    this.below = request;
  }

  @Override
  void readAs(@Nullable String encoding) {
    super.readAs(encoding);
    fields = null;
    parts = null;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    return body.origin() == BufferedBody.Origin.COPYING_FILTER
        ? getRequest().getInputStream()
        : super.getInputStream();
  }

  @Override
  public @Nullable String getParameter(String name) {
    List<String> inBody = fields().get(name);
    String first =
        askContainer(
            () -> super.getParameter(name),
            query -> query.containsKey(name) ? query.get(name)[0] : null);
    return first != null || inBody == null ? first : inBody.get(0);
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    List<String> inBody = fields().get(name);
    String[] first = askContainer(() -> super.getParameterValues(name), query -> query.get(name));
    return inBody == null ? first : FormParameters.join(first, inBody);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  /** Not kept, as Tomcat puts the parameters of a forward underneath this wrapper. */
  @Override
  public Map<String, String[]> getParameterMap() {
    Map<String, List<String>> inBody = fields();
    return FormParameters.join(askContainer(super::getParameterMap, query -> query), inBody);
  }

  /** Jetty's ee10 fails on a multipart body that is gone, and so withholds the query too. */
  private <T extends @Nullable Object> T askContainer(
      Supplier<T> container, Function<Map<String, String[]>, T> query) {
    try {
      return container.get();
    } catch (RuntimeException e) {
      if (body.isEmpty() || !FormParser.isMultipart(getContentType())) {
        throw e;
      }
      return query.apply(FormParameters.join(Map.of(), FormParser.ofQuery(getQueryString())));
    }
  }

  /** Comes before asking the container, or Jetty would take what is left of a large form. */
  private Map<String, List<String>> fields() {
    if (hasStream() && body.rest() != null) {
      return Map.of(); // The application is reading it.
    }
    if (fields == null) {
      String type = getContentType();
      String server = getServletContext().getServerInfo();
      boolean isParsed =
          FormParser.isMultipart(type)
              ? hasParts()
              : FormParser.isUrlEncoded(type) && FormParameters.isParsed(sentMethod(), server);
      Map<String, List<String>> parsed =
          isParsed
              ? FormParser.parameters(body, type, charset(FormParameters.defaultCharset(server)))
              : Map.of();
      fields = isKnownBelow(parsed) ? Map.of() : parsed;
    }
    return fields;
  }

  /** Servlet 6.1 shows an error page every request as a GET. */
  private String sentMethod() {
    return getAttribute("jakarta.servlet.error.method") instanceof String sent ? sent : getMethod();
  }

  /** An earlier wrapper may have parsed the same form, and a mock request is given it both ways. */
  private boolean isKnownBelow(Map<String, List<String>> parsed) {
    return (below instanceof ServletRequestWrapper
            || below.getDispatcherType() == DispatcherType.REQUEST)
        && FormParameters.areAmong(
            parsed, askContainer(below::getParameterMap, query -> query), below.getQueryString());
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    if (body.isEmpty()
        || !FormParser.isMultipart(getContentType())
        || !new UploadSettings(below).acceptsParts()) {
      return super.getParts();
    }
    return new ArrayList<>(parts());
  }

  private List<Part> parts() throws IOException {
    if (parts == null) {
      List<FormPart> parsed = FormParser.parts(body, getContentType(), charset(UTF_8));
      parts = new UploadSettings(below).parts(parsed, body.length());
    }
    return parts;
  }

  /** A form that is broken or over the servlet's limits has no fields. getParts says why. */
  private boolean hasParts() {
    try {
      return new UploadSettings(below).acceptsParts() && !parts().isEmpty();
    } catch (IOException | UploadSettings.TooLarge e) {
      return false;
    }
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    return getParts().stream().filter(part -> name.equals(part.getName())).findFirst().orElse(null);
  }
}
