package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
import dev.weir.store.StoreProvider;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Weir behind the least possible front end. */
public final class Site {
  /** What a client would see. */
  public record Answer(int status, Map<String, String> headers, String body, Exchange exchange) {
    /** Ends the request, which until then is in flight. */
    public void end() {
      exchange.finish(Outcome.of(status));
    }
  }

  /** What the application answers. Headers are written as {@code Name: value}. */
  public record Page(int status, String body, List<String> headers) {
    public static Page ok(String body, String... headers) {
      return new Page(200, body, List.of(headers));
    }

    Head head() {
      var own =
          headers.stream()
              .map(line -> line.split(": ", 2))
              .map(h -> Map.entry(h[0], h[1]))
              .toList();
      return new Head(
          status,
          own.stream()
              .filter(h -> h.getKey().equals("Content-Type"))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse("text/plain"),
          -1,
          name ->
              own.stream()
                  .filter(h -> h.getKey().equalsIgnoreCase(name))
                  .map(Map.Entry::getValue)
                  .toList(),
          own);
    }
  }

  public final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  public final MapStore.Provider provider = new MapStore.Provider();
  public final Weir weir;
  private final RequestHandler handler;

  /** Takes settings as {@code key: value}. */
  public Site(String... settings) {
    this(Weir.builder(), settings);
  }

  /**
   * With a {@code namespace} the store counts as shared, which needs the memory store beside it.
   */
  public Site(Weir.Builder builder, String... settings) {
    this(null, builder, settings);
  }

  /** On another store than {@link #provider}'s. */
  public Site(StoreProvider store, Weir.Builder builder, String... settings) {
    provider.isShared = Stream.of(settings).anyMatch(setting -> setting.startsWith("namespace:"));
    provider.hasShelves = provider.isShared;
    if (provider.isShared) {
      builder.secret("none");
    }
    for (String setting : settings) {
      String[] parts = setting.split(": ?", 2);
      builder.set(parts[0], parts[1]);
    }
    weir = builder.store(store != null ? store : provider).clock(clock).build();
    try {
      handler = weir.handler(FrontEnd.named("front"));
    } catch (RuntimeException e) {
      weir.close();
      throw e;
    }
  }

  public int status(FakeRequest request) {
    return send(request).status();
  }

  public Answer send(FakeRequest request) {
    return answer(handler.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN), 200, "live");
  }

  /** A whole request, to its end, which the application answers with this page if it is asked. */
  public Answer serve(Request request, Page page) {
    return serve(request, page, () -> {});
  }

  /** The same, with something that happens while the application works. */
  public Answer serve(Request request, Page page, Runnable meanwhile) {
    Exchange exchange = handler.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    ResponseListener listener = exchange.listen(null);
    if (listener != null) {
      meanwhile.run();
      if (page.status() >= 500) {
        listener.onFailure(Outcome.of(page.status()));
      }
      exchange.resume(request, Phase.AFTER_SIGN_IN);
      respond(listener, page.head(), page.body().getBytes(UTF_8));
    }
    Answer answer = answer(exchange, page.status(), page.body());
    answer.end();
    return answer;
  }

  /** Shows a listener a whole response. */
  public static void respond(ResponseListener listener, Head head, byte[] body) {
    listener.onHead(() -> head);
    try {
      listener.copy(OutputStream.nullOutputStream()).write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    listener.onBodyEnd();
  }

  private static Answer answer(Exchange exchange, int status, String live) {
    Map<String, String> headers = new HashMap<>();
    exchange.writeHeaders(headers::put);
    Reply reply = exchange.reply();
    if (reply == null) {
      return new Answer(status, headers, live, exchange);
    }
    reply.headers().forEach(header -> headers.put(header.getKey(), header.getValue()));
    headers.put("Content-Type", reply.contentType());
    var body = new ByteArrayOutputStream();
    try {
      reply.writeBody(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Answer(reply.status(), headers, body.toString(UTF_8), exchange);
  }
}
