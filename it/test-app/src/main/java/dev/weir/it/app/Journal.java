package dev.weir.it.app;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has happened to one request, which a test holds open until it has looked. */
public final class Journal {
  public static final String HEADER = "Test-Journal";

  private static final Map<String, Journal> ALL = new ConcurrentHashMap<>();
  private static final Set<Thread.State> WAITING =
      Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING, Thread.State.TERMINATED);

  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final CompletableFuture<String> released = new CompletableFuture<>();

  private Journal() {}

  public static Journal of(@Nullable String id) {
    return ALL.computeIfAbsent(requireNonNull(id), unused -> new Journal());
  }

  /** Registers for the end of the request with these attributes, as a slot would. */
  public void watch(Stream<?> attributes) {
    HttpExchange exchange =
        (HttpExchange) attributes.filter(HttpExchange.class::isInstance).findAny().orElseThrow();
    exchange
        .tracker()
        .onEnd(
            outcome ->
                lines.add(
                    outcome.status() > 0 ? "end " + outcome.status() : "end " + outcome.kind()));
  }

  /** Completes with "done" when the test lets the request go on. */
  public CompletableFuture<String> held() {
    lines.add("held");
    return released.thenApplyAsync(done -> done, task -> new Thread(task).start());
  }

  /** Counts the request as held once the calling thread waits, as it does for a slow upload. */
  public void heldOnceWaiting() {
    Thread handler = Thread.currentThread();
    new Thread(
            () -> {
              while (!WAITING.contains(handler.getState())) {
                LockSupport.parkNanos(1_000_000);
              }
              lines.add("held");
            })
        .start();
  }

  public void note(String line) {
    lines.add(line);
  }

  public void awaitRelease() {
    released.join();
  }

  public String release() {
    released.complete("done");
    return "";
  }

  /** Writes a body in two parts, and is held between them. */
  public void stream(OutputStream out) throws IOException {
    out.write(new byte[20_000]);
    out.flush();
    held().join();
    out.write(new byte[] {'d', 'o', 'n', 'e'});
  }

  /** Writes until the client is found to have gone, or else a gigabyte. */
  public void flood(OutputStream out) throws IOException {
    stream(out);
    for (int i = 0; i < 16_384; i++) {
      out.write(new byte[65_536]);
      out.flush();
    }
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
