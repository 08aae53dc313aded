package dev.weir.it.oneclient;

import static dev.weir.it.oneclient.Bystander.failing;
import static dev.weir.it.oneclient.Bystander.isKept;
import static dev.weir.it.oneclient.Bystander.isServed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The bystanders of {@link AllAtOnce}. Once a second, each of them uses every route. */
final class Visitors {
  /** A visitor must get through the waiting room within so many rounds, and then queues anew. */
  private static final int ROUNDS_OF_A_VISIT = 10;

  /** A round that begins later than this is left out, and so has no successes. */
  private static final Duration LATEST = Duration.ofSeconds(5);

  private final List<Bystander> bystanders;
  private final Map<String, Integer> successes = new ConcurrentSkipListMap<>();

  Visitors(App app) {
    bystanders = Bystander.all(app);
  }

  /** Fills the cache with a page for each, and leaves the breaker of the orders half-open. */
  void prepare() throws InterruptedException {
    bystanders.forEach(one -> keptPage(one).statuses(3));
    bystanders.forEach(one -> failing(one.get("/orders")).send());
    assertThat(bystanders.get(0).get("/orders").status()).as("after an outage").isEqualTo(503);
    Thread.sleep(2100);
  }

  /** Returns the successes for each route. */
  Map<String, Integer> run(int seconds) throws InterruptedException {
    Instant start = Instant.now();
    List<Thread> threads =
        bystanders.stream()
            .map(
                one -> new Thread(() -> rounds(one, start.plusMillis(50L * one.number()), seconds)))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    bystanders.forEach(one -> count("catalog, from the cache", () -> isKept(keptPage(one))));
    return successes;
  }

  private static Call keptPage(Bystander one) {
    return one.get("/products/kept-" + one.name() + "?size=100000");
  }

  private void rounds(Bystander one, Instant start, int rounds) {
    Visit visit = null;
    for (int round = 0; round < rounds; round++) {
      Instant due = start.plusSeconds(round);
      for (Instant now = Instant.now(); now.isBefore(due); now = Instant.now()) {
        LockSupport.parkNanos(Duration.between(now, due).toNanos());
      }
      visit = round % ROUNDS_OF_A_VISIT == 0 ? new Visit(one.get("/sale")) : visit;
      if (Instant.now().isBefore(due.plus(LATEST))) {
        round(one, round, visit);
      }
    }
  }

  private void round(Bystander one, int round, Visit visit) {
    count("orders", () -> isServed(one.get("/orders")));
    count("api", () -> isServed(one.get("/api/items").user(one.name())));
    count("login", () -> isServed(one.logIn()));
    count("export", () -> isServed(one.get("/reports/1/export").user(one.name())));
    count("catalog", () -> isServed(one.get("/products/" + one.number())));
    count("upload", () -> isServed(one.upload("/upload")));
    count("message", () -> isServed(one.write("/message", one.name() + "-" + round)));
    count("health", () -> isServed(one.get("/health")));
    boolean isLast = round % ROUNDS_OF_A_VISIT == ROUNDS_OF_A_VISIT - 1;
    count("sale", () -> visit.goOn(Instant.now()) && isLast);
  }

  private void count(String route, BooleanSupplier succeeds) {
    successes.putIfAbsent(route, 0);
    try {
      if (succeeds.getAsBoolean()) {
        successes.merge(route, 1, Integer::sum);
      }
    } catch (UncheckedIOException | AssertionError e) {
      // No answer is no success.
    }
  }
}
