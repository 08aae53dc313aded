package dev.weir.servlet.support;

import static dev.weir.servlet.support.ContainerSettings.TOMCAT_RESOURCES;

import dev.weir.body.FormPart;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Applies a servlet's multipart-config, which the Servlet API does not show to a filter. */
final class UploadSettings {
  private static final String JETTY_CONFIG = "org.eclipse.jetty.multipartConfig";

  /** Spring looks for "exceeds" and "size" in the message, to answer with a 413. */
  static final class TooLarge extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    TooLarge(String what, String setting, long maxBytes) {
      super(what + " exceeds the servlet's " + setting + " of " + maxBytes + " bytes");
    }
  }

  private final ServletContext context;
  private final MultipartConfigElement config;
  private final boolean acceptsParts;

  UploadSettings(HttpServletRequest request) {
    context = request.getServletContext();
    MultipartConfigElement found = find(ServletRequests.innermost(request));
    config = Objects.requireNonNullElse(found, new MultipartConfigElement(""));
    boolean isKnown =
        context.getAttribute(TOMCAT_RESOURCES) != null
            || FormParameters.isJetty(context.getServerInfo());
    acceptsParts = found != null || !isKnown;
  }

  /** False for a servlet that is known to have no multipart-config. */
  boolean acceptsParts() {
    return acceptsParts;
  }

  /** The parts of a form of this many bytes. */
  List<Part> parts(List<FormPart> parts, int length) {
    check("The form", length, "max-request-size", config.getMaxRequestSize());
    for (FormPart part : parts) {
      check("A part", part.size(), "max-file-size", config.getMaxFileSize());
    }
    return parts.stream().<Part>map(part -> new ReplayedPart(part, this)).toList();
  }

  private static void check(String what, long size, String setting, long maxBytes) {
    if (maxBytes >= 0 && size > maxBytes) {
      throw new TooLarge(what, setting, maxBytes);
    }
  }

  /** Where a part is written that is given this name. */
  Path file(String name) {
    var temporary = (File) context.getAttribute(ServletContext.TEMPDIR);
    return temporary.toPath().resolve(config.getLocation()).resolve(name);
  }

  /** Both containers go by the servlet that the request was first mapped to. */
  private static @Nullable MultipartConfigElement find(HttpServletRequest request) {
    Object resources = request.getServletContext().getAttribute(TOMCAT_RESOURCES);
    if (resources == null) {
      return (MultipartConfigElement) request.getAttribute(JETTY_CONFIG);
    }
    try {
      String name = request.getHttpServletMapping().getServletName();
      Object context = Reflection.call(resources, "getContext");
      Object servlet =
          context.getClass().getMethod("findChild", String.class).invoke(context, name);
      var config = (MultipartConfigElement) Reflection.call(servlet, "getMultipartConfigElement");
      boolean takesAny = (boolean) Reflection.call(context, "getAllowCasualMultipartParsing");
      return config == null && takesAny ? new MultipartConfigElement("") : config;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Tomcat does not show Weir a multipart-config", e);
    }
  }
}
