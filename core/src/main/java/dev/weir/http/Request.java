package dev.weir.http;

import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An HTTP request, whichever front end received it. Valid only during the call it is passed to. */
public interface Request {

  /** The method, as {@code GET}. */
  String method();

  /** The decoded path within the application, as {@code /orders/7}. See {@link #canonicalPath}. */
  String path();

  /** The directory that was asked for, where the container has put a welcome file in its place. */
  default @Nullable String welcomeDirectory() {
    return null;
  }

  /**
   * The path as the container reads it, where a JAX-RS runtime may read it differently. A rule that
   * matches either applies, but only {@link #path()} can be exempt.
   */
  default @Nullable String otherPath() {
    return null;
  }

  /** What a variable of the matched JAX-RS template stands for. */
  default @Nullable String pathVariable(String name) {
    return null;
  }

  /** Where the application is deployed, as {@code /shop}; empty at the root. */
  default String contextPath() {
    return "";
  }

  /** The query string, not decoded. */
  @Nullable String query();

  /** The host name that was asked for, without the port. */
  default String host() {
    String host = header("Host");
    return host == null ? "" : host.replaceFirst(":\\d+$", "");
  }

  /** The scheme, host, port and path as they came to this server, not decoded; no query. */
  String url();

  /** The query string that came with {@link #url()}, whatever a forward has made of it. */
  default @Nullable String sentQuery() {
    return query();
  }

  /** False where the client may have shown a certificate that the server does not tell of. */
  default boolean knowsCertificate() {
    return true;
  }

  /** The client's TLS certificate, if it showed one. */
  default @Nullable X509Certificate certificate() {
    return null;
  }

  /** The address at the other end of the connection, which may be a proxy's. */
  String peer();

  /** False where the server does not tell who is at the other end, and the peer is empty. */
  default boolean knowsPeer() {
    return true;
  }

  /** The first value of a header. */
  default @Nullable String header(String name) {
    List<String> lines = headers(name);
    return lines.isEmpty() ? null : lines.get(0);
  }

  /** Every line of a header, in order. */
  List<String> headers(String name);

  /** The name of each header, in any case and order. */
  Collection<String> headerNames();

  /** The value of the first cookie of this name. */
  default @Nullable String cookie(String name) {
    return headers("Cookie").stream()
        .flatMap(line -> Stream.of(line.split(";\\s*")))
        .filter(cookie -> cookie.startsWith(name + "="))
        .map(cookie -> cookie.substring(name.length() + 1))
        .findFirst()
        .orElse(null);
  }

  /** The name of the signed-in user. */
  @Nullable String user();

  /** Whether the signed-in user holds this role. */
  boolean hasRole(String role);

  /** The id of the caller's live session; never an id that the caller made up. */
  @Nullable String session();

  /** A request attribute. */
  @Nullable Object attribute(String name);

  /** Sets a request attribute. */
  void setAttribute(String name, Object value);

  /** The front end's own request, as {@code unwrap(HttpServletRequest.class)}, if it is one. */
  default <T> @Nullable T unwrap(Class<T> type) {
    return null;
  }

  /**
   * Makes a {@link #path()} from a URL's path, where the server does not. It decodes the path, and
   * takes out {@code ;parameters} and empty and dot segments. An escaped slash stays escaped, as it
   * is part of one segment.
   */
  static String canonicalPath(String raw) {
    return RawPath.canonical(raw);
  }

  /** As {@link #canonicalPath}, but keeps empty and dot segments, as JAX-RS runtimes do. */
  static String decodedPath(String raw) {
    return RawPath.decoded(raw);
  }
}
