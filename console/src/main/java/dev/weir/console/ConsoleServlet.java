package dev.weir.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import dev.weir.Weir;
import dev.weir.store.StoreException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The operator's page, with a JSON API and Prometheus metrics below it. Map it to a path such as
 * {@code /weir/*}, and give it the init-param {@code role}, {@code token} or both.
 */
public final class ConsoleServlet extends AuthenticatedServlet {
  private static final long serialVersionUID = 1L;
  private static final Pattern FILE = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private final transient NodeInfo node = new NodeInfo();

  /** The console of the application's Weir. */
  public ConsoleServlet() {
    super(null);
  }

  /** The console of a Weir that the caller has built. */
  public ConsoleServlet(Weir weir) {
    super(Objects.requireNonNull(weir, "weir"));
  }

  @Override
  void answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String path = request.getPathInfo();
    if (path == null) {
      // No challenge here, or a browser would send the token to all of the directory above.
      String own = request.getServletPath();
      String page = own.substring(own.lastIndexOf('/') + 1) + "/";
      response.setHeader("Refresh", "0; url=" + page);
      throw new HttpException(403, "The console is at " + page);
    }
    String who = authenticate(request, response);
    if (path.startsWith("/api/")) {
      AccessControl.checkSameOrigin(request);
      JsonObject answer = call(path.substring("/api/".length()), who, request, response);
      send(response, "application/json", answer.toString());
    } else if (path.equals("/metrics")) {
      sendMetrics(request, response);
    } else {
      requireMethod("GET", request, response);
      sendFile(path.equals("/") ? "/index.html" : path, response);
    }
  }

  private JsonObject call(
      String name, String who, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    var api = new ConsoleApi(weir(), who);
    requireMethod(
        name.equals("state") || name.equals("refused") ? "GET" : "POST", request, response);
    try {
      return switch (name) {
        case "state" -> api.state(node.describe(getServletContext()));
        case "refused" -> api.mostRefused(request.getParameter("rule"), node.id);
        case "override" -> api.override(JsonInput.read(request));
        case "undo" -> api.undo(JsonInput.read(request));
        case "client" -> api.lookUp(JsonInput.read(request));
        case "reset" -> api.reset(JsonInput.read(request));
        case "ban" -> api.ban(JsonInput.read(request));
        case "unban" -> api.unban(JsonInput.read(request));
        case "explain" -> api.explain(JsonInput.read(request));
        default -> throw new HttpException(404, "The API has no such call.");
      };
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new HttpException(400, String.valueOf(e.getMessage()));
    } catch (StoreException e) {
      throw new HttpException(503, "The store cannot do that now: " + e.getMessage());
    }
  }

  private static void sendFile(String path, HttpServletResponse response) throws IOException {
    Matcher name = FILE.matcher(path);
    try (InputStream file =
        name.matches() ? ConsoleServlet.class.getResourceAsStream(name.group(1)) : null) {
      if (file == null) {
        throw new HttpException(404, "The console has no such page.");
      }
      String type = TYPES.get(name.group(2)) + "; charset=utf-8";
      send(response, type, new String(file.readAllBytes(), UTF_8));
    }
  }
}
