package dev.weir.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.model.Attempt.State;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** As much of a container as one request through the filter needs, with a fault where asked. */
final class FakeExchange {
  /** What the model throws, to tell it from what Weir does. */
  static final class Fault extends RuntimeException {}

  static final class FatalFault extends Error {}

  /** A filter in front can make any other method throw. Without these, no end can be seen. */
  private static final Set<String> RELIABLE =
      Set.of("isAsyncStarted", "getStatus", "isCommitted", "getDispatcherType");

  private final Attempt attempt;
  private final ServletContext context;
  private final Map<String, String> sent = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> received = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Object> attributes = new HashMap<>();
  private final List<AsyncListener> listeners = new ArrayList<>();
  private final HttpServletRequest request = Fakes.of(HttpServletRequest.class, this::request);
  private final HttpServletResponse response = Fakes.of(HttpServletResponse.class, this::response);
  private final AsyncContext async = Fakes.of(AsyncContext.class, this::async);
  private final ByteArrayInputStream body;
  private int status = 200;
  private int calls;
  private boolean isAsync;

  /** A refusal on the way out may replace the exception, and gives nothing back. */
  private boolean hasThrown;

  FakeExchange(Attempt attempt, ServletContext context) {
    this.attempt = attempt;
    this.context = context;
    Attempt.Input input = attempt.input;
    body = new ByteArrayInputStream(("{\"client\":\"" + input.caller() + "\"}").getBytes(UTF_8));
    sent.put("Client", input.caller());
    sent.put("Plan", input.plan());
    sent.put("Content-Type", "application/json");
    sent.put("Content-Length", Integer.toString(body.available()));
    attributes.put("cost", input.cost());
  }

  void run(Filter filter) throws IOException, ServletException {
    try {
      filter.doFilter(request, response, this::handle);
    } catch (Fault | FatalFault e) {
      attempt.hasFailed = true;
    }
    attempt.status = status;
    attempt.retryAfter = number("Retry-After");
    attempt.remaining = number("X-RateLimit-Remaining");
    if (attempt.state == State.DECIDING) {
      attempt.state = attempt.hasFailed || hasThrown ? State.BROKEN : State.REFUSED;
    } else if (isAsync) {
      var unused = attempt.finish.thenAccept(this::complete);
    } else {
      attempt.state = State.ENDED;
    }
  }

  private Long number(String header) {
    return received.containsKey(header) ? Long.valueOf(received.get(header)) : null;
  }

  private void handle(ServletRequest wrapped, ServletResponse itsResponse) {
    attempt.state = State.IN_FLIGHT;
    switch (attempt.input.handler()) {
      case ANSWERS -> ((HttpServletResponse) itsResponse).setStatus(attempt.input.status());
      case THROWS -> throw new Fault();
      case THROWS_ERROR -> throw new FatalFault();
      case GOES_ASYNC -> wrapped.startAsync();
    }
  }

  private void complete(boolean fails) {
    try {
      for (AsyncListener listener : fails ? listeners : List.<AsyncListener>of()) {
        listener.onError(new AsyncEvent(async, new Fault()));
      }
      status = fails ? 500 : attempt.input.status();
      for (AsyncListener listener : listeners) {
        listener.onComplete(new AsyncEvent(async));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    attempt.hasFailed = fails;
    attempt.status = status;
    attempt.state = State.ENDED;
  }

  private void mayThrow(String method) {
    if (attempt.state == State.DECIDING
        && !RELIABLE.contains(method)
        && ++calls == attempt.input.fault()) {
      hasThrown = true;
      if (calls % 3 == 0) {
        throw new FatalFault();
      }
      throw new Fault();
    }
  }

  private Object request(String method, Object[] arguments) {
    if (arguments == null || !arguments[0].equals("Plan")) { // whose failure means another plan
      mayThrow(method);
    }
    return switch (method) {
      case "getMethod" -> "POST";
      case "getServletPath", "getRequestURI" -> attempt.input.target();
      case "getRemoteAddr" -> "192.0.2.1";
      case "getServerName" -> "shop.example";
      case "getDispatcherType" -> DispatcherType.REQUEST;
      case "getServletContext" -> context;
      case "getHeader" -> sent.get(arguments[0]);
      case "getHeaders" -> Collections.enumeration(values(sent, arguments[0]));
      case "getHeaderNames" -> Collections.enumeration(sent.keySet());
      case "getContentType" -> sent.get("Content-Type");
      case "getInputStream" -> new Upload();
      case "isAsyncStarted" -> isAsync;
      case "getAsyncContext" -> async;
      case "startAsync" -> {
        isAsync = true;
        yield async;
      }
      default -> Fakes.attributes(attributes, method, arguments);
    };
  }

  private Object response(String method, Object[] arguments) {
    mayThrow(method);
    return switch (method) {
      case "setStatus" -> {
        status = (Integer) arguments[0];
        yield null;
      }
      case "getStatus" -> status;
      case "setHeader", "addHeader" -> received.put((String) arguments[0], (String) arguments[1]);
      case "getHeaders" -> values(received, arguments[0]);
      case "containsHeader" -> received.containsKey(arguments[0]);
      case "getOutputStream" -> new Download();
      default -> null;
    };
  }

  private static List<String> values(Map<String, String> headers, Object name) {
    return Stream.ofNullable(headers.get(name)).toList();
  }

  private Object async(String method, Object[] arguments) {
    return method.equals("addListener") ? listeners.add((AsyncListener) arguments[0]) : null;
  }

  private final class Upload extends ServletInputStream {
    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0];
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (attempt.input.fault() < 0) {
        hasThrown = true;
        throw new Fault();
      }
      return body.read(into, offset, length);
    }

    @Override
    public boolean isFinished() {
      return body.available() == 0;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {}
  }

  private static final class Download extends ServletOutputStream {
    @Override
    public void write(int b) {}

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setWriteListener(WriteListener listener) {}
  }
}
