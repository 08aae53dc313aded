package dev.weir.jaxrs;

import dev.weir.body.Content;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the server below the runtime knows of a request. The defaults suit any but a servlet's. */
interface Connection {
  /** The address at the other end, or null where the server does not tell. */
  @Nullable String peer();

  default String contextPath() {
    return "";
  }

  /** The path within the application as the server reads it, if it has a reading of its own. */
  default @Nullable String path() {
    return null;
  }

  default String host(ContainerRequestContext request) {
    String host = request.getUriInfo().getBaseUri().getHost();
    return host == null ? "" : host;
  }

  default @Nullable String query(ContainerRequestContext request) {
    return request.getUriInfo().getRequestUri().getRawQuery();
  }

  default @Nullable X509Certificate certificate() {
    return null;
  }

  default @Nullable String session() {
    return null;
  }

  /** Gives the body back to the server's own request, where resources can have that injected. */
  default void giveBack(Content content) {}

  /** Whether this is an error page or an include: a part of an answer, and no new request. */
  default boolean isPartOfAnswer() {
    return false;
  }

  /** The response headers that filters in front of the runtime write to, if there can be any. */
  default @Nullable OuterHeaders outerHeaders() {
    return null;
  }

  default <T> @Nullable T unwrap(Class<T> type) {
    return null;
  }

  /** If the server still holds the request open, finishes the visit after that and says true. */
  default boolean finishLater(Visit visit) {
    return false;
  }

  interface OuterHeaders {
    List<String> get(String name);

    void set(String name, String value);

    void add(String name, String value);
  }
}
