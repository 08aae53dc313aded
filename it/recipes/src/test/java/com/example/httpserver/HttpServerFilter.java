package com.example.httpserver;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import dev.weir.Weir;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Weir for the JDK's server. It sends a status at once, so only an exception gets a fallback. */
public final class HttpServerFilter extends Filter {
  private final RequestHandler handler;

  public HttpServerFilter(Weir weir) {
    handler = weir.handler(FrontEnd.named("http"));
  }

  @Override
  public String description() {
    return "Weir";
  }

  @Override
  public void doFilter(HttpExchange http, Chain chain) throws IOException {
    var request = new View(http, http.getRequestMethod(), null, null, new HashMap<>());
    Exchange exchange = handler.begin(request, RequestHandler.Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    ResponseListener listener = exchange.listen(null);
    try {
      exchange.writeHeaders(http.getResponseHeaders()::set);
      if (exchange.reply() != null) {
        send(exchange.reply(), http);
      } else {
        if (listener != null) {
          watch(http, listener);
        }
        chain.doFilter(http);
      }
      exchange.finish(Outcome.of(http.getResponseCode()));
    } catch (Throwable e) {
      boolean isSent = http.getResponseCode() > 0;
      Outcome failure = isSent ? Outcome.cutShort(e) : Outcome.thrown(e);
      Reply reply = isSent || listener == null ? null : listener.onFailure(failure);
      exchange.finish(failure);
      if (reply == null) {
        throw e;
      }

      http.getResponseHeaders().keySet().removeIf(Reply::isOfAnAnswer);
      exchange.writeHeaders(http.getResponseHeaders()::set);
      send(reply, http);
    }
  }

  private static void send(Reply reply, HttpExchange http) throws IOException {
    var headers = http.getResponseHeaders();
    reply.writeHeaders(headers::set, headers::add);
    if (reply.contentType() != null) {
      headers.set("Content-Type", reply.contentType());
    }
    boolean hasBody = reply.contentLength() > 0 && !http.getRequestMethod().equals("HEAD");
    http.sendResponseHeaders(reply.status(), hasBody ? reply.contentLength() : -1);
    if (hasBody) {
      reply.writeBody(http.getResponseBody());
    }
    http.close();
  }

  private static void watch(HttpExchange http, ResponseListener listener) {
    var headers = http.getResponseHeaders();
    Set<String> inFront = Set.copyOf(headers.keySet());
    ResponseListener.Response response = () -> Head.of(http.getResponseCode(), headers, inFront);
    var body =
        new FilterOutputStream(listener.copy(listener.watch(http.getResponseBody()))) {
          @Override
          public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            listener.onHead(response); // This server has no earlier event.
            out.write(bytes, offset, length);
          }
        };
    http.setStreams(null, body);
  }

  /** The server's attributes are shared by all requests. It has no user yet, and no session. */
  private record View(
      HttpExchange http, String method, String user, String session, Map<String, Object> own)
      implements Request {
    @Override
    public boolean hasRole(String role) {
      return false;
    }

    @Override
    public String path() {
      return Request.canonicalPath(http.getRequestURI().getRawPath());
    }

    @Override
    public String query() {
      return http.getRequestURI().getRawQuery();
    }

    @Override
    public String url() {
      return "http://" + header("Host") + http.getRequestURI().getRawPath();
    }

    @Override
    public String peer() {
      return http.getRemoteAddress().getAddress().getHostAddress();
    }

    @Override
    public List<String> headers(String name) {
      return http.getRequestHeaders().getOrDefault(name, List.of());
    }

    @Override
    public Set<String> headerNames() {
      return http.getRequestHeaders().keySet();
    }

    @Override
    public Object attribute(String name) {
      return own.get(name);
    }

    @Override
    public void setAttribute(String name, Object value) {
      own.put(name, value);
    }
  }
}
