package dev.weir.jaxrs;

import dev.weir.http.Request;
import dev.weir.servlet.support.CompletionListener;
import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.InjectedRequest;
import dev.weir.servlet.support.RefusedUpload;
import dev.weir.servlet.support.ServletRequests;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that has come through a servlet container. */
final class ServletServerRequest implements ServerRequest, ServerRequest.OuterHeaders {
  private final HttpServletRequest request;
  private final Supplier<?> response;
  private final Consumer<Object> inject;

  private ServletServerRequest(
      HttpServletRequest request, Supplier<?> response, Consumer<Object> inject) {
    this.inject = inject;
    this.request = request;
    this.response = response;
  }

  /** Takes plain objects, so that its callers load without the Servlet API. */
  static ServerRequest of(Object request, Supplier<?> response, Consumer<Object> inject) {
    return new ServletServerRequest((HttpServletRequest) request, response, inject);
  }

  @Override
  public @Nullable String bodyCharset() {
    return request.getCharacterEncoding();
  }

  @Override
  public long plainBodyLength() {
    return ServletRequests.plainBodyLength(request);
  }

  @Override
  public void dropUpload() {
    RefusedUpload.dropRest(request, response());
  }

  @Override
  public List<String> parameterValues(String name) {
    String[] values = request.getParameterValues(name);
    return values == null ? List.of() : Arrays.asList(values);
  }

  @Override
  public void restoreBody(Request view) {
    inject.accept(InjectedRequest.of(request, response(), view));
  }

  @Override
  public @Nullable String peer() {
    return request.getRemoteAddr();
  }

  @Override
  public String contextPath() {
    var context = request.getServletContext();
    return context == null ? "" : context.getContextPath();
  }

  @Override
  public @Nullable String path() {
    try {
      String rest = request.getPathInfo();
      return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    } catch (IllegalArgumentException e) {
      return null; // Jetty has no reading of an ambiguous URI.
    }
  }

  @Override
  public String host(ContainerRequestContext ignored) {
    return Objects.requireNonNullElse(request.getServerName(), "");
  }

  @Override
  public @Nullable String query(ContainerRequestContext ignored) {
    return request.getQueryString();
  }

  @Override
  public String url(ContainerRequestContext ignored) {
    return ServletRequests.sentUrl(request);
  }

  @Override
  public @Nullable String sentQuery(ContainerRequestContext ignored) {
    return ServletRequests.sentQuery(request);
  }

  @Override
  public boolean showsCertificates() {
    return true;
  }

  @Override
  public @Nullable X509Certificate certificate() {
    return ServletRequests.certificate(request);
  }

  @Override
  public boolean isCommitted() {
    return response().isCommitted();
  }

  @Override
  public void startOver(Collection<String> names) {
    if (names.isEmpty()) {
      response().resetBuffer();
    } else {
      ServletResponses.reset(response(), name -> names.stream().anyMatch(name::equalsIgnoreCase));
    }
  }

  /** Sends the exchange's reply past the runtime. */
  void send(Exchange exchange) throws IOException {
    response().setContentType(null); // that of the failed answer, as the reply may have none
    ServletResponses.write(exchange, Objects.requireNonNull(exchange.reply()), request, response());
  }

  @Override
  public @Nullable String session() {
    return ServletRequests.sessionId(request);
  }

  @Override
  public boolean isPartOfAnswer() {
    DispatcherType type = request.getDispatcherType();
    return type == DispatcherType.ERROR || type == DispatcherType.INCLUDE;
  }

  @Override
  public OuterHeaders outerHeaders() {
    return this;
  }

  @Override
  public Collection<String> names() {
    return response().getHeaderNames();
  }

  @Override
  public List<String> get(String name) {
    return List.copyOf(response().getHeaders(name));
  }

  @Override
  public void set(String name, String value) {
    response().setHeader(name, value);
  }

  @Override
  public void add(String name, String value) {
    response().addHeader(name, value);
  }

  private HttpServletResponse response() {
    return (HttpServletResponse) response.get();
  }

  @Override
  public <T> @Nullable T unwrap(Class<T> type) {
    return type.isInstance(request) ? type.cast(request) : null;
  }

  @Override
  public boolean reportsStatus(Exchange exchange) {
    HttpServletResponse own = ServletResponses.innermost(response());
    return FinalHeaders.watch(request, () -> exchange.reportStatus(own.getStatus()));
  }

  @Override
  public void watchLastByte(Exchange exchange) {
    FinalHeaders.beforeLastByteOnJetty(request, exchange::beforeLastByte);
  }

  @Override
  public boolean whenHeadersAreFinal(Consumer<OuterHeaders> action) {
    HttpServletResponse own = ServletResponses.innermost(response());
    return FinalHeaders.watch(
        request, () -> action.accept(new ServletServerRequest(request, () -> own, inject)));
  }

  @Override
  public boolean hasRejected() {
    try {
      int status = response().getStatus();
      return status == HttpServletResponse.SC_BAD_REQUEST
          || status == HttpServletResponse.SC_REQUEST_TIMEOUT;
    } catch (RuntimeException e) {
      return false; // The server has recycled the response.
    }
  }

  @Override
  public void whenDestroyed(Runnable action) {
    FinalHeaders.atEnd(request, action);
  }

  @Override
  public boolean finishLater(RestExchange rest) {
    if (!request.isAsyncStarted()) {
      return false;
    }
    request
        .getAsyncContext()
        .addListener(
            new CompletionListener() {
              @Override
              public void onComplete(AsyncEvent event) {
                rest.finish();
              }

              @Override
              public void onError(AsyncEvent event) {
                Throwable thrown = event.getThrowable();
                if (thrown != null) {
                  rest.exchange().noteOutcome(Outcome.cutShort(thrown));
                }
                if (isLostClient(thrown)) {
                  rest.loseClient();
                }
              }
            });
    return true;
  }
}
