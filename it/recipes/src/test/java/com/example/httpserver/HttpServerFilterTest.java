package com.example.httpserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.weir.FakeClock;
import dev.weir.Weir;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class HttpServerFilterTest {
  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** A permit for each request that has left Weir's filter. */
  private final Semaphore ended = new Semaphore(0);

  private volatile HttpHandler application = answer(200, "live");
  private Weir weir;
  private HttpServer server;

  /** Takes the keys of one rule, as {@code key: value}. */
  private void start(String... keys) throws IOException {
    Weir.Builder builder = Weir.builder().clock(clock).set("rules.all.match", "/*");
    for (String key : keys) {
      String[] parts = key.split(": ", 2);
      builder.set("rules.all." + parts[0], parts[1]);
    }
    weir = builder.build();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    var filters = server.createContext("/", http -> application.handle(http)).getFilters();
    filters.add(
        new Filter() {
          @Override
          public void doFilter(HttpExchange http, Chain chain) throws IOException {
            try {
              chain.doFilter(http);
            } finally {
              ended.release();
            }
          }

          @Override
          public String description() {
            return "counts the ends";
          }
        });
    filters.add(new HttpServerFilter(weir));
    server.setExecutor(threads);
    server.start();
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.stop(0);
      weir.close();
    }
    threads.shutdownNow();
  }

  private static HttpHandler answer(int status, String body) {
    return http -> {
      http.getResponseHeaders().set("Content-Type", "text/plain");
      http.getResponseHeaders().set("Content-Language", "de");
      http.sendResponseHeaders(status, body.length());
      http.getResponseBody().write(body.getBytes(UTF_8));
      http.close();
    };
  }

  private static void fail(HttpExchange http) {
    throw new IllegalStateException("the database is down");
  }

  private HttpRequest.Builder request() {
    return HttpRequest.newBuilder(
        URI.create("http://localhost:" + server.getAddress().getPort() + "/page"));
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    try {
      return client.send(request.build(), BodyHandlers.ofString());
    } finally {
      assertThat(ended.tryAcquire(20, SECONDS)).isTrue();
    }
  }

  private HttpResponse<String> get() throws Exception {
    return send(request());
  }

  @Test
  void aLimitRefusesAndSaysWhenToComeBack() throws Exception {
    start("limit: 2/min");

    assertThat(get().headers().firstValue("X-RateLimit-Remaining")).hasValue("1");
    assertThat(get().body()).isEqualTo("live");
    var refused = get();
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.headers().firstValue("X-RateLimit-Limit")).hasValue("2");

    long seconds = refused.headers().firstValueAsLong("Retry-After").orElseThrow();
    clock.advance(Duration.ofSeconds(seconds));
    assertThat(get().statusCode()).isEqualTo(200);
  }

  @Test
  void aCookieTellsClientsApart() throws Exception {
    start("limit: 1/min", "by: cookie:id");

    assertThat(send(request().header("Cookie", "a=1; id=x")).statusCode()).isEqualTo(200);
    assertThat(send(request().header("Cookie", "id=y")).statusCode()).isEqualTo(200);
    assertThat(send(request().header("Cookie", "id=x")).statusCode()).isEqualTo(429);
  }

  @Test
  void aSlotIsHeldUntilTheAnswer() throws Exception {
    start("concurrency: 1");
    var entered = new CompletableFuture<Void>();
    var released = new CompletableFuture<Void>();
    application =
        http -> {
          entered.complete(null);
          released.join();
          answer(200, "slow").handle(http);
        };
    var slow = threads.submit(() -> client.send(request().build(), BodyHandlers.ofString()));
    entered.get();
    application = answer(200, "live");
    try {
      assertThat(get().statusCode()).isEqualTo(503);
    } finally {
      released.complete(null);
    }

    assertThat(slow.get().body()).isEqualTo("slow");
    ended.acquire();
    assertThat(get().statusCode()).isEqualTo(200);
  }

  @Test
  void aSlotComesBackWhenTheApplicationThrows() throws Exception {
    start("concurrency: 1");
    application = HttpServerFilterTest::fail;
    // The client would send a GET again.
    assertThatThrownBy(() -> send(request().POST(HttpRequest.BodyPublishers.noBody())))
        .isInstanceOf(IOException.class);

    application = answer(200, "live");
    assertThat(get().statusCode()).isEqualTo(200);
  }

  @Test
  void aFileAnswersForAFailureAndForARefusal(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("busy.txt"), "busy");
    start("limit: 1/min", "fallback: file:" + file);
    application = HttpServerFilterTest::fail;

    var failed = get();
    assertThat(failed.body()).isEqualTo("busy");
    assertThat(failed.statusCode()).isGreaterThanOrEqualTo(500);
    assertThat(failed.headers().firstValue("Weir-Fallback")).hasValue("file");
    var refused = get();
    assertThat(refused.body()).isEqualTo("busy");
    assertThat(refused.statusCode()).isEqualTo(429);
  }

  @Test
  void theLastGoodResponseIsReplayedForAFailureAndForARefusal() throws Exception {
    start("limit: 2/min", "fallback: shared-cache");
    get();
    application = HttpServerFilterTest::fail;

    for (int i = 0; i < 2; i++) {
      var replay = get();
      assertThat(replay.statusCode()).isEqualTo(200);
      assertThat(replay.body()).isEqualTo("live");
      assertThat(replay.headers().firstValue("Weir-Fallback")).hasValue("shared-cache");
      assertThat(replay.headers().allValues("Content-Language")).containsExactly("de");
      assertThat(replay.headers().allValues("X-RateLimit-Remaining")).containsExactly("0");
      assertThat(replay.headers().firstValue("Retry-After").isPresent()).isEqualTo(i == 1);
    }
  }

  @Test
  void onlyTheListedStatusIsCounted() throws Exception {
    start("limit: 1/min", "count: 401");
    assertThat(get().statusCode()).isEqualTo(200);
    assertThat(get().statusCode()).isEqualTo(200);

    application = answer(401, "who?");
    assertThat(get().statusCode()).isEqualTo(401);
    assertThat(get().statusCode()).isEqualTo(429);
  }
}
