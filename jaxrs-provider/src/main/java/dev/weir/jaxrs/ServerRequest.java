package dev.weir.jaxrs;

import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request as the server below the JAX-RS runtime has it, for what Jakarta REST does not tell: the
 * client's address, the session, the response's end. The defaults suit a server without servlets.
 */
interface ServerRequest {
  /** The property that holds the URI from before any filter has rewritten it. */
  String SENT = ServerRequest.class.getName() + ".sent";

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

  /** The URL as it came, without the query. */
  default String url(ContainerRequestContext request) {
    return sent(request).toString().split("\\?", 2)[0];
  }

  default @Nullable String sentQuery(ContainerRequestContext request) {
    return sent(request).getRawQuery();
  }

  private static URI sent(ContainerRequestContext request) {
    return request.getProperty(SENT) instanceof URI uri
        ? uri
        : request.getUriInfo().getRequestUri();
  }

  /** Whether the server tells of certificates, so that a null {@link #certificate} means none. */
  default boolean showsCertificates() {
    return false;
  }

  default @Nullable X509Certificate certificate() {
    return null;
  }

  default @Nullable String session() {
    return null;
  }

  /** The charset that the server has for the body. */
  default @Nullable String bodyCharset() {
    return null;
  }

  /** As {@link dev.weir.spi.RequestWithBody#plainBodyLength}. */
  default long plainBodyLength() {
    return -1;
  }

  /** Keeps the server from waiting for the body of a request that Weir answers. */
  default void dropUpload() {}

  /** The server's own values of a parameter. */
  default List<String> parameterValues(String name) {
    return List.of();
  }

  /** Gives the body back to the server's own request, where resources can have that injected. */
  default void restoreBody(Request view) {}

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

  /**
   * Whether the server has answered by itself for a body that it could not read, as Tomcat does.
   */
  default boolean hasRejected() {
    return false;
  }

  /**
   * Runs an action when the server is done with the request, if it says so. Servers end a suspended
   * request whose client has cancelled it, and runtimes do not pass that on.
   */
  default void whenDestroyed(Runnable action) {}

  /** If the server still holds the request open, finishes the exchange after that and says true. */
  default boolean finishLater(RestExchange rest) {
    return false;
  }

  /** Tells the exchange before the last byte, if the server sends that after the runtime's end. */
  default void watchLastByte(Exchange exchange) {}

  /** Returns whether the server will tell the exchange which status it sends. */
  default boolean reportsStatus(Exchange exchange) {
    return false;
  }

  /** Returns whether the action will be given the headers, once no filter can change them. */
  default boolean whenHeadersAreFinal(Consumer<OuterHeaders> action) {
    return false;
  }

  /** Whether something has been sent past the runtime, or before its entity failed. */
  default boolean isCommitted() {
    return false;
  }

  /** Drops the bytes of an answer that was begun, and its headers of these names. */
  default void startOver(Collection<String> names) {}

  interface OuterHeaders {
    Collection<String> names();

    List<String> get(String name);

    void set(String name, String value);

    void add(String name, String value);

    default void addOnce(String name, String value) {
      if (!get(name).contains(value)) {
        add(name, value);
      }
    }
  }
}
