package dev.weir.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * The script that hammers the exports: 20 a second to each shop, for 20 seconds. It runs in the
 * server because a browser opens only six connections to a host.
 */
final class Flood implements AutoCloseable {
  private static final int ROUNDS = 400;
  private static final int MILLIS_APART = 50;

  private final List<Exports> targets;
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "demo-flood"));
  private @Nullable Future<?> rounds;
  private int roundsLeft;

  Flood(Exports... targets) {
    this.targets = List.of(targets);
  }

  /** Starts, unless it runs already. */
  synchronized void start(URI shops) {
    if (roundsLeft == 0) {
      roundsLeft = ROUNDS;
      rounds =
          timer.scheduleAtFixedRate(() -> round(shops), MILLIS_APART, MILLIS_APART, MILLISECONDS);
    }
  }

  private synchronized void round(URI shops) {
    if (roundsLeft > 0) {
      targets.forEach(exports -> exports.request(client, shops));
      if (--roundsLeft == 0) {
        stop();
      }
    }
  }

  synchronized void stop() {
    roundsLeft = 0;
    if (rounds != null) {
      rounds.cancel(false);
    }
  }

  synchronized int secondsLeft() {
    return (int) Math.ceil(roundsLeft * MILLIS_APART / 1000.0);
  }

  @Override
  public void close() {
    stop();
    timer.shutdownNow();
  }
}
