package dev.weir.model;

import static dev.weir.model.Promises.check;
import static dev.weir.model.RuleSpec.pick;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.model.Attempt.Handler;
import dev.weir.model.Attempt.Input;
import dev.weir.model.Attempt.Kind;
import dev.weir.model.Attempt.State;
import dev.weir.model.RuleSpec.Keys;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;

/** One seeded history: generated rules on one to three nodes, and random steps, each checked. */
final class Run {
  private static final int STEPS = 150;

  /** A node renews its leases by the real clock, so none may get as old as its term. */
  private static final long LONGEST_FLIGHT_MICROS = 5_000_000;

  private static final long[] PAUSES_MILLIS = {1, 37, 120, 120, 500, 1000, 2000, 7000, 60_000};

  private final long seed;
  private final Random random;
  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final Waiters waiters = new Waiters(clock);
  private final Stores stores;
  private final Promises promises;
  private final List<Keys> keys;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Attempt> open = new ArrayList<>();
  private final List<String> history = new ArrayList<>();

  /** In memory if there is no URL. */
  Run(long seed, String redisUrl) {
    this.seed = seed;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    stores = new Stores(redisUrl);
    promises = new Promises(this::now, stores.isShared());
    keys =
        IntStream.range(0, 1 + random.nextInt(3))
            .mapToObj(i -> Keys.generate("r" + i, random))
            .toList();
  }

  /** Throws an {@link AssertionError} with the seed and the history if a promise is broken. */
  void play(Path folder) throws Exception {
    String namespace = UUID.randomUUID().toString();
    try {
      List<RuleSpec> rules = draw();
      for (int count = 1 + random.nextInt(3); count > 0; count--) {
        Weir.Builder builder = Weir.builder().store(stores).clock(waiters).namespace(namespace);
        builder.secret("s3cret").storeTimeout(Duration.ofMinutes(1));
        rules = random.nextBoolean() ? rules : draw();
        note("node" + count + " starts with " + Node.yaml(rules));
        nodes.add(new Node(folder.resolve("node" + count), rules, builder, decidesAll()));
      }
      int reloadAt =
          random.nextInt(4 * STEPS); // A reload takes real time, so not every run has one.
      for (int step = 0; step < STEPS; step++) {
        if (step == reloadAt) {
          reload(any(nodes));
        }
        step();
        nodes.forEach(promises::checkSlots);
        promises.checkUsage(any(nodes), caller(), plan());
      }
      drain();
      nodes.forEach(promises::checkSlots);
    } catch (AssertionError | Exception e) {
      String store = stores.isShared() ? "on Redis" : "in memory";
      throw new AssertionError(
          "seed " + seed + " " + store + ": " + e.getMessage() + "\n" + String.join("\n", history),
          e);
    } finally {
      for (Node node : nodes) {
        node.close();
        Files.delete(folder.resolve(node.toString()));
      }
    }
  }

  private void step() throws Exception {
    int choice = random.nextInt(100);
    if (choice < 55) {
      send(any(nodes), input());
    } else if (choice < 59) {
      Node node = any(nodes);
      Input input = input();
      for (int i = 0; i < 75 && send(node, input).state == State.ENDED; i++) {
        // Takes all that there is, or wide limits would never be reached.
      }
    } else if (choice < 70) {
      finishOne();
    } else if (choice < 90) {
      advance(1000 * PAUSES_MILLIS[random.nextInt(PAUSES_MILLIS.length)]);
    } else if (choice < 95) {
      override(any(nodes), any(keys));
    } else {
      comeBackAsTold(any(nodes));
    }
  }

  private Input input() {
    Kind kind =
        random.nextInt(5) > 0 ? Kind.REQUEST : random.nextBoolean() ? Kind.CALL : Kind.ACQUIRE;
    return new Input(
        kind,
        kind == Kind.REQUEST ? pick(random, "/a", "/a", "/b") : any(keys).name(),
        caller(),
        plan(),
        random.nextInt(4) > 0 ? 1 : 1 + random.nextInt(4),
        random.nextInt(3) > 0
            ? (random.nextBoolean() ? Handler.ANSWERS : Handler.GOES_ASYNC)
            : any(List.of(Handler.values())),
        any(List.of(200, 200, 401, 401, 500)),
        random.nextInt(10) > 0 ? 0 : random.nextBoolean() ? -1 : 1 + random.nextInt(25));
  }

  private Attempt send(Node node, Input input) throws Exception {
    var attempt = new Attempt(node, input, now());
    Promises.Before before = promises.arrive(attempt);
    open.add(attempt);
    boolean othersWait = !waiters.isEmpty();
    if (attempt.rules.stream().anyMatch(rule -> rule.keys().waits())) {
      waiters.start(
          () -> {
            node.serve(attempt);
            return null;
          });
    } else {
      node.serve(attempt);
    }
    waiters.settle();
    attempt.hasWaited = attempt.state == State.DECIDING || othersWait;
    note("send " + attempt);
    noteChanges();
    if (!attempt.hasWaited) {
      promises.decidedAtOnce(attempt, before);
    }
    promises.checkUsage(node, input.caller(), input.plan());
    return attempt;
  }

  private void observe() throws Exception {
    waiters.settle();
    noteChanges();
  }

  /** Notes what has been decided or has ended since the last look. */
  private void noteChanges() {
    List<Attempt> decided =
        open.stream()
            .filter(a -> a.state != State.DECIDING && a.decided == Long.MAX_VALUE)
            .toList();
    for (Attempt attempt : decided) {
      attempt.decided = now();
      if (attempt.hasWaited) {
        note("decided " + attempt);
      }
    }
    decided.stream().filter(Attempt::isAdmitted).forEach(promises::admitted);
    open.removeIf(
        attempt -> {
          boolean isOver = attempt.state != State.DECIDING && attempt.state != State.IN_FLIGHT;
          attempt.ended = isOver ? now() : Long.MAX_VALUE;
          return isOver;
        });
  }

  private void finishOne() throws Exception {
    List<Attempt> running = open.stream().filter(a -> a.state == State.IN_FLIGHT).toList();
    if (!running.isEmpty()) {
      finish(any(running));
    }
  }

  private void finish(Attempt attempt) throws Exception {
    attempt.finish.complete(random.nextInt(6) == 0);
    note("finish " + attempt);
    check(attempt.state == State.ENDED, 4, "the end of %s threw", attempt);
    observe();
  }

  /** In short steps while anyone waits, so that each is seen to pass at about its time. */
  private void advance(long micros) throws Exception {
    for (long left = micros, step; left > 0; left -= step) {
      step = waiters.isEmpty() ? left : Math.min(left, 250_000);
      for (Attempt attempt : List.copyOf(open)) {
        if (attempt.state == State.IN_FLIGHT
            && now() + step > attempt.arrived + LONGEST_FLIGHT_MICROS) {
          finish(attempt);
        }
      }
      clock.advance(Duration.of(step, ChronoUnit.MICROS));
      observe();
      for (Attempt attempt : open) {
        boolean isDue = now() > attempt.arrived + RuleSpec.WAIT.toMillis() * 1000;
        check(attempt.state != State.DECIDING || !isDue, 4, "%s waits for too long", attempt);
      }
    }
  }

  private void drain() throws Exception {
    while (!open.isEmpty()) {
      finishOne();
      advance(waiters.isEmpty() ? 0 : 250_000);
    }
  }

  private void override(Node node, Keys rule) throws Exception {
    switch (random.nextInt(5)) {
      case 0 -> node.undoOverrides(rule.name());
      case 1 -> node.overrideMode(rule.name(), RuleSpec.drawMode(random));
      default -> node.overrideLimit(rule.name(), rule.drawLimits(random));
    }
    changed(node);
  }

  private void reload(Node node) throws Exception {
    node.reload(draw(), random.nextInt(3) == 0);
    changed(node);
  }

  private void changed(Node node) throws Exception {
    note(node + " changes to " + Node.yaml(node.rules()).replaceAll("\\s+", " "));
    for (Attempt attempt : open) {
      if (attempt.node == node && attempt.decided == Long.MAX_VALUE) {
        node.rules().forEach(rule -> promises.meet(attempt, rule));
      }
    }
    observe();
  }

  /**
   * Promise 3: with nobody else about, {@code Retry-After} is long enough and not a second more.
   */
  private void comeBackAsTold(Node node) throws Exception {
    drain();
    advance(250_000);
    var input = new Input(Kind.REQUEST, "/a", caller(), plan(), 1, Handler.ANSWERS, 401, 0);
    Attempt last = send(node, input);
    for (int i = 0; i < 75 && last.state == State.ENDED; i++) {
      last = send(node, input);
    }
    // Rules that read the body or the caller are asked only once the others have let it by.
    boolean isOneStage =
        last.rules.stream()
                .map(
                    rule ->
                        List.of(rule.keys().readsBody(), rule.keys().hasCost() && !decidesAll()))
                .distinct()
                .count()
            == 1;
    if (last.state != State.REFUSED || last.retryAfter == null || !isOneStage) {
      return;
    }
    advance((last.retryAfter - 1) * 1_000_000);
    check(!Promises.hasRoom(last), 3, "%s was told to wait for too long", last);
    advance(1_000_000);
    check(send(node, input).isAdmitted(), 3, "%s came back as told, in vain", last);
  }

  /** In every third run, rules with a cost attribute are left to the last filter. */
  private boolean decidesAll() {
    return seed % 3 != 0;
  }

  private List<RuleSpec> draw() {
    return keys.stream().map(rule -> rule.draw(random)).toList();
  }

  private String caller() {
    return pick(random, "ann", "ann", "bob");
  }

  private String plan() {
    return pick(random, "free", "pro");
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private long now() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
  }

  private void note(String what) {
    history.add(clock.instant().toString().substring(11) + " " + what);
  }
}
