package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.cache.Head;
import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.engine.ResponseCapture;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.store.StoreProvider;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Weir behind the least possible front end. */
public final class Site {
  /** What a client would see. */
  public record Answer(
      int status, Map<String, String> headers, String body, HttpExchange exchange) {
    /** Ends the request, which until then is in flight. */
    public void end() {
      exchange.tracker().finish(Outcome.of(status));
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
  private final HttpHandler gate;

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
      gate = weir.handler(FrontEnd.named("front"));
    } catch (RuntimeException e) {
      weir.close();
      throw e;
    }
  }

  public int status(FakeRequest request) {
    return send(request).status();
  }

  public Answer send(FakeRequest request) {
    return answer(gate.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN), 200, "live");
  }

  /** A whole request, to its end, which the application answers with this page if it is asked. */
  public Answer serve(Request request, Page page) {
    return serve(request, page, () -> {});
  }

  /** The same, with something that happens while the application works. */
  public Answer serve(Request request, Page page, Runnable meanwhile) {
    HttpExchange exchange = gate.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    ResponseCapture backup =
        exchange.reply() == null ? exchange.tracker().claimBackup(null, true) : null;
    if (backup != null) {
      meanwhile.run();
      if (page.status() >= 500) {
        backup.standIn(Outcome.of(page.status()));
      }
      byte[] body = page.body().getBytes(UTF_8);
      backup.write(body, 0, body.length);
      backup.see(request);
      backup.keep(page.head());
    }
    Answer answer = answer(exchange, page.status(), page.body());
    answer.end();
    return answer;
  }

  private static Answer answer(HttpExchange exchange, int status, String live) {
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
