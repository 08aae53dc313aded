package dev.weir.it.oneclient;

import static dev.weir.it.oneclient.BadClient.FIRST_BYTE;
import static dev.weir.it.oneclient.BadClient.LARGE;
import static dev.weir.it.oneclient.BadClient.NEARLY_ALL;
import static dev.weir.it.oneclient.Bystander.failing;
import static dev.weir.testing.Eventually.until;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * The bad client of {@link AllAtOnce}. Each of its acts has a thread and a rate. The rates fill
 * what they aim at within a minute, but leave the processor some room, which is the gateway's to
 * guard.
 */
final class Mischief implements AutoCloseable {
  private static final String NO_ANSWER = "no answer";
  private static final String ARRIVED = "arrived";

  private final App app;
  private final InetSocketAddress http2;
  private final int seconds;
  private final BadClient bad;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(20);
  private final CountDownLatch closed = new CountDownLatch(1);

  /** How often each act ended in each way. */
  private final Map<String, Map<String, Integer>> endings = new ConcurrentSkipListMap<>();

  /** For each act, the ending that shows that it got where it was aimed. */
  private final Map<String, String> proofs = new ConcurrentSkipListMap<>();

  Mischief(App app, InetSocketAddress http2, int seconds) {
    this.app = app;
    this.http2 = http2;
    this.seconds = seconds;
    bad = new BadClient(app);
  }

  /** Returns once the first uploads have had their chance to become the probes. */
  void start() {
    hold("stalled probes", 5, 10, calls -> calls.send(bad.announce("/orders", 9), FIRST_BYTE));
    until("the probes are sent", () -> !endings.get("stalled probes").isEmpty());
    hold("stalled uploads", 210, 20, calls -> calls.send(bad.announce("/upload", 9), FIRST_BYTE));
    hold("large bodies", 190, 10, calls -> calls.send(bad.announce("/message", LARGE), NEARLY_ALL));
    hold("resets", 12, 0, calls -> calls.send(bad.get("/products/reset?size=500000")));
    hold("cancelled streams", 12, 0, calls -> calls.sendByHttp2(http2, bad.get("/products/async")));

    send("malformed queries", 50, "400", i -> bad.get("/products/1?size=%zz"));
    send("unserved methods", 50, "501", i -> bad.call("BREW", "/orders"));
    send("made-up login names", 600, "401", i -> bad.guess(i / 6, BadClient.MOST_NAMES));
    send("made-up keys", 500, "200", i -> bad.write("/message", i));
    send("junk URLs", 60, "200", i -> bad.get("/products/junk?size=100000&n=" + i / 2));
    send("retries without the ticket", 100, "429", i -> bad.get("/sale"));
    send("calls above its limit", 50, "429", i -> bad.get("/api/items").user("mallory"));
    // Late, since a breaker that is open for this client keeps its other requests from that route.
    repeat(
        "real failures",
        seconds * 3 / 4,
        1.0 / 200,
        "500",
        i -> status(failing(bad.get(i % 2 == 0 ? "/orders" : "/products/1"))));
  }

  private void send(String act, int perSecond, String proof, IntFunction<Call> call) {
    repeat(act, 0, 1.0 / perSecond, proof, i -> status(call.apply(i)));
  }

  private static String status(Call call) {
    return Integer.toString(call.sendWithin(Bystander.PATIENCE).status());
  }

  /** Opens so many calls, and hangs up on them after so many seconds, again and again. */
  private void hold(String act, int count, int forSeconds, Consumer<OpenCalls> open) {
    repeat(
        act,
        0,
        Math.max(1, forSeconds),
        ARRIVED,
        round -> {
          try (var calls = new OpenCalls(app)) {
            for (int i = 0; i < count; i++) {
              open.accept(calls);
            }
            calls.awaitArrival();
            note(act, ARRIVED);
            return closed.await(forSeconds, SECONDS) ? "stopped" : "hung up";
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // What an act throws is noted.
  private void repeat(
      String act, int fromSecond, double everySeconds, String proof, IntFunction<String> step) {
    endings.put(act, new ConcurrentSkipListMap<>());
    proofs.put(act, proof);
    var serial = new AtomicInteger();
    threads.scheduleAtFixedRate(
        () -> {
          try {
            note(act, step.apply(serial.getAndIncrement()));
          } catch (UncheckedIOException | AssertionError e) {
            note(act, NO_ANSWER);
          }
        },
        SECONDS.toMicros(fromSecond),
        (long) (everySeconds * 1e6),
        MICROSECONDS);
  }

  private void note(String act, String ending) {
    endings.get(act).merge(ending, 1, Integer::sum);
  }

  List<String> notDone() {
    return proofs.keySet().stream()
        .filter(act -> !endings.get(act).containsKey(proofs.get(act)))
        .toList();
  }

  @Override
  public String toString() {
    return endings.entrySet().stream()
        .map(act -> "  " + act.getKey() + ": " + act.getValue())
        .collect(joining("\n", "The bad client's acts, and how they ended:\n", ""));
  }

  @Override
  public void close() {
    threads.shutdown();
    closed.countDown();
    until("the bad client has stopped", threads::isTerminated);
  }
}
