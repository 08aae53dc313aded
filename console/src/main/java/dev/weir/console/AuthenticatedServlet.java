package dev.weir.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import dev.weir.Weir;
import dev.weir.metrics.internal.PrometheusText;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The base of both servlets: it finds the Weir, exempts the servlet's paths, and authenticates. */
abstract class AuthenticatedServlet extends HttpServlet {
  static final String WEIR_ATTRIBUTE = Weir.class.getName();

  private static final long serialVersionUID = 1L;
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private final transient @Nullable Weir given;
  private transient volatile @Nullable Weir found;
  private transient @Nullable AccessControl access;
  private String[] paths = {};

  AuthenticatedServlet(@Nullable Weir given) {
    this.given = given;
  }

  @Override
  public final void init() throws ServletException {
    ServletContext context = getServletContext();
    try {
      for (String name : Collections.list(getInitParameterNames())) {
        if (!List.of("role", "token").contains(name)) {
          throw new IllegalArgumentException(
              "Its init-params are role and token, not " + name + ".");
        }
      }
      access = new AccessControl(getServletConfig());
      ServletRegistration registration = context.getServletRegistration(getServletName());
      paths = registration == null ? paths : ConsoleMappings.of(registration, context);
    } catch (IllegalArgumentException e) {
      // Without the cause, which Tomcat would log in its place.
      throw new ServletException(
          "Weir's servlet \"" + getServletName() + "\" cannot start. " + e.getMessage());
    }
    find();
  }

  private @Nullable Weir find() {
    if (found == null
        && (given != null ? given : getServletContext().getAttribute(WEIR_ATTRIBUTE))
            instanceof Weir weir) {
      weir.control().exempt(paths);
      found = weir;
    }
    return found;
  }

  final Weir weir() {
    Weir weir = find();
    if (weir == null) {
      throw new HttpException(
          503,
          "The application has no Weir yet. It gets one when its filter or its JAX-RS provider starts.");
    }
    return weir;
  }

  @Override
  protected final void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setHeader("Cache-Control", "no-store");
    response.setHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY);
    response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
    response.setHeader("Referrer-Policy", "same-origin");
    response.setHeader("X-Content-Type-Options", "nosniff");
    try {
      answer(request, response);
    } catch (HttpException problem) {
      var body = new JsonObject();
      body.addProperty("status", problem.status);
      body.addProperty("detail", problem.getMessage());
      response.setStatus(problem.status);
      send(response, "application/problem+json", body.toString());
    }
  }

  abstract void answer(HttpServletRequest request, HttpServletResponse response) throws IOException;

  final String authenticate(HttpServletRequest request, HttpServletResponse response) {
    return Objects.requireNonNull(access, "the servlet's init method has not been called")
        .authenticate(request, response);
  }

  final void sendMetrics(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    requireMethod("GET", request, response);
    // A link from Prometheus's own page has no Origin, and a script that may read the answer has.
    if (request.getHeader("Origin") != null) {
      AccessControl.checkSameOrigin(request);
    }
    send(response, PrometheusText.CONTENT_TYPE, PrometheusText.of(weir()));
  }

  static void requireMethod(
      String method, HttpServletRequest request, HttpServletResponse response) {
    List<String> allowed = method.equals("GET") ? List.of("GET", "HEAD") : List.of(method);
    if (!allowed.contains(request.getMethod())) {
      response.setHeader("Allow", String.join(", ", allowed));
      throw new HttpException(405, "This takes a " + method + ".");
    }
  }

  static void send(HttpServletResponse response, String type, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    response.setContentType(type);
    response.setContentLength(bytes.length);
    response.getOutputStream().write(bytes);
  }
}
