package dev.weir.it.oneclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Plays a script twice: without the bad client, and then with it. The bystanders must succeed in
 * everything the first time, and in 99% of it the second. Nor may the bad client make Weir log more
 * than a few times.
 */
final class Trial {
  private static final int MOST_LOG_RECORDS = 5;

  /** The first line of a record that a class of Weir's has logged. */
  private static final Pattern LOG_RECORD =
      Pattern.compile("(?m)^\\w+ \\d+, \\d{4} .* dev\\.weir\\.(?!it\\.).*\\R.*");

  private final App app;
  private final List<Bystander> bystanders;
  private final BadClient bad;
  private final boolean hasFakeClock;
  private final Deque<OpenCalls> open = new ArrayDeque<>();
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private boolean hasBadClient;
  private int attempts;
  private int successes;

  Trial(App app, boolean hasFakeClock) {
    this.hasFakeClock = hasFakeClock;
    this.app = app;
    bystanders = Bystander.all(app);
    bad = new BadClient(app);
  }

  void play(Runnable script) {
    int without = play(script, false);
    assertThat(without).as("successes without the bad client").isPositive().isEqualTo(attempts);
    int logStart = app.log().length();

    int with = play(script, true);

    assertThat(100.0 * with / without)
        .as("%% of the successes that are left, %d of %d", with, without)
        .isGreaterThanOrEqualTo(99);
    List<String> records = logRecords(app.log().substring(logStart));
    assertThat(records.size())
        .as("log records, as %s", records.stream().limit(MOST_LOG_RECORDS + 1).toList())
        .isLessThanOrEqualTo(MOST_LOG_RECORDS);
  }

  private int play(Runnable script, boolean withBadClient) {
    if (hasFakeClock) {
      pass(Duration.ofDays(2)); // so that no count, ban or page of an earlier script is left
    }
    hasBadClient = withBadClient;
    attempts = 0;
    successes = 0;
    try {
      script.run();
    } finally {
      while (!open.isEmpty()) {
        open.pop().close();
      }
    }
    return successes;
  }

  static List<String> logRecords(String log) {
    return LOG_RECORD.matcher(log).results().map(record -> record.group()).toList();
  }

  /** The bad client's part, which the first run leaves out. */
  void badClient(Consumer<BadClient> part) {
    if (hasBadClient) {
      part.accept(bad);
    }
  }

  /** Each bystander makes one attempt. */
  void bystanders(Predicate<Bystander> succeeds) {
    for (Bystander bystander : bystanders) {
      attempts++;
      successes += succeeds.test(bystander) ? 1 : 0;
    }
  }

  /** Each bystander does something that only prepares an attempt. */
  void prepare(Consumer<Bystander> step) {
    bystanders.forEach(step);
  }

  /** Calls that stay open until the script ends. */
  OpenCalls openCalls() {
    open.push(new OpenCalls(app));
    return open.peek();
  }

  Instant now() {
    return now;
  }

  void pass(Duration time) {
    now = now.plus(time);
    app.setClock(now);
  }

  App app() {
    return app;
  }
}
