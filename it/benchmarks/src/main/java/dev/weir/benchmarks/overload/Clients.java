package dev.weir.benchmarks.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Poisson arrivals on loopback that do not wait for each other, each on a new connection. Latency
 * counts from when a request was due. Arrivals that find all connections busy are left out.
 */
final class Clients {
  /** Twice Tomcat's threads. */
  static final int CONNECTIONS = 400;

  private static final int TIMEOUT_SECONDS = 30;

  private record Success(long due, long ended) {}

  private final URI uri;
  private final Queue<Success> successes = new ConcurrentLinkedQueue<>();
  private final ExecutorService connections =
      new ThreadPoolExecutor(
          0,
          CONNECTIONS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile @Nullable IOException failure;

  Clients(URI uri, double perSecond) {
    this.uri = uri;
    connections.execute(() -> arrive(perSecond));
  }

  private void arrive(double perSecond) {
    var random = new SplittableRandom(uri.getPath().length());
    long next = System.nanoTime();
    while (!connections.isShutdown()) {
      long due = next;
      if (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      } else {
        connections.execute(() -> get(due));
        next += (long) (random.nextExponential() * 1e9 / perSecond);
      }
    }
  }

  private void get(long due) {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), uri.getPort())) {
      socket.setSoTimeout(TIMEOUT_SECONDS * 1000);
      String request = "GET " + uri.getPath() + " HTTP/1.0\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(US_ASCII));
      String answer = new String(socket.getInputStream().readAllBytes(), US_ASCII);
      if (answer.startsWith("HTTP/1.1 200")) {
        successes.add(new Success(due, System.nanoTime()));
      } else if (!answer.startsWith("HTTP/1.1 503")) {
        throw new IOException(uri + " answered: " + answer);
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  void stop() {
    connections.shutdown();
  }

  /** Waits for the last answer, and gives the microseconds of each 200 between these times. */
  List<Double> latencies(long from, long to) throws IOException, InterruptedException {
    if (!connections.awaitTermination(TIMEOUT_SECONDS, TimeUnit.SECONDS) || failure != null) {
      throw new IOException("Not all requests were answered with 200 or 503", failure);
    }
    return successes.stream()
        .filter(success -> success.ended() >= from && success.ended() < to)
        .map(success -> (success.ended() - success.due()) / 1e3)
        .toList();
  }

  static double p99(List<Double> latencies) {
    return Quantiles.percentiles().index(99).compute(latencies);
  }
}
