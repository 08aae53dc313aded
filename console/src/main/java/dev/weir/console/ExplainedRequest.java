package dev.weir.console;

import static java.util.Objects.requireNonNullElse;

import dev.weir.http.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A request that an operator describes, to see which rules it would meet. */
final class ExplainedRequest implements Request {
  /** An address reserved for documentation, which no rule is likely to name. */
  private static final String ANY_ADDRESS = "192.0.2.1";

  private final JsonInput input;
  private final String[] pathAndQuery;
  private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  ExplainedRequest(JsonInput input) {
    input.allowOnly("method", "path", "address", "user", "roles", "headers");
    this.input = input;
    pathAndQuery = input.text("path").split("\\?", 2);
    if (!pathAndQuery[0].startsWith("/")) {
      throw new HttpException(
          400, "The path is the one within the application, and begins with /.");
    }
    for (String line : input.list("headers")) {
      String[] parts = line.split(":", 2);
      if (parts.length < 2) {
        throw new HttpException(400, "A header is written Name: value.");
      }
      headers.computeIfAbsent(parts[0].strip(), name -> new ArrayList<>()).add(parts[1].strip());
    }
  }

  @Override
  public String method() {
    return requireNonNullElse(input.optional("method"), "GET").toUpperCase(Locale.ROOT);
  }

  @Override
  public String path() {
    return Request.canonicalPath(pathAndQuery[0]);
  }

  @Override
  public @Nullable String query() {
    return pathAndQuery.length < 2 ? null : pathAndQuery[1];
  }

  @Override
  public String host() {
    return requireNonNullElse(header("Host"), "localhost").replaceFirst(":\\d+$", "");
  }

  @Override
  public String url() {
    return "http://" + host() + pathAndQuery[0];
  }

  @Override
  public String peer() {
    return requireNonNullElse(input.optional("address"), ANY_ADDRESS);
  }

  @Override
  public List<String> headers(String name) {
    return headers.getOrDefault(name, List.of());
  }

  @Override
  public Collection<String> headerNames() {
    return headers.keySet();
  }

  @Override
  public @Nullable String user() {
    return input.optional("user");
  }

  @Override
  public @Nullable String session() {
    return null;
  }

  @Override
  public boolean hasRole(String role) {
    return input.list("roles").contains(role);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return null;
  }

  @Override
  public void setAttribute(String name, Object value) {}
}
