package dev.weir.demo;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;

/** Asks one shop for exports over HTTP, and counts how they end. */
final class Exports {
  // Each request may hold one of the container's 200 threads, which the two shops share.
  private static final int MOST_IN_FLIGHT = 40;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final String path;
  private final Semaphore room = new Semaphore(MOST_IN_FLIGHT);
  private final LongAdder done = new LongAdder();
  private final LongAdder refused = new LongAdder();
  private final LongAdder failed = new LongAdder();

  Exports(String path) {
    this.path = path;
  }

  /** Sends one request without waiting for it, unless too many are still unanswered. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every ending is counted.
  void request(HttpClient client, URI shops) {
    if (room.tryAcquire()) {
      HttpRequest request = HttpRequest.newBuilder(shops.resolve(path)).timeout(TIMEOUT).build();
      client
          .sendAsync(request, BodyHandlers.discarding())
          .handle((response, error) -> error == null ? countOf(response.statusCode()) : failed)
          .thenAccept(LongAdder::increment)
          .thenRun(room::release);
    }
  }

  private LongAdder countOf(int status) {
    return switch (status) {
      case 200 -> done;
      case 429, 503 -> refused;
      default -> failed;
    };
  }

  String toJson() {
    return "{\"done\": %s, \"refused\": %s, \"failed\": %s}".formatted(done, refused, failed);
  }
}
