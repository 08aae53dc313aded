package dev.weir.control.internal;

import dev.weir.config.RulesFile;
import dev.weir.config.SettingException;
import dev.weir.observe.Event;
import dev.weir.observe.internal.Events;
import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reloads the rules file when it is edited. It polls the content, which sees every way of changing
 * it on every file system: modification times are too coarse, and change events miss a swapped
 * link.
 */
public final class RulesFileWatcher {
  private final Function<RulesFile, List<String>> apply;
  private final Events events;
  private final Poller poller;
  private final AtomicLong failures = new AtomicLong();
  private volatile @Nullable EditDetector detector;
  private volatile @Nullable String problem;
  private volatile List<String> needRestart = List.of();

  /** {@code apply} returns the settings that need a restart. */
  RulesFileWatcher(Function<RulesFile, List<String>> apply, Events events, Poller poller) {
    this.apply = apply;
    this.events = events;
    this.poller = poller;
  }

  /** Watches this file, which is in force, instead of any earlier one. */
  void watch(@Nullable RulesFile file) {
    EditDetector next = file != null && file.isOnDisk() ? new EditDetector(file) : null;
    detector = next;
    if (next != null) {
      poller.every(EditDetector.POLL_MILLIS, () -> poll(next));
    }
  }

  public boolean isWatching() {
    return detector != null;
  }

  public long failures() {
    return failures.get();
  }

  public @Nullable String problem() {
    return problem;
  }

  public List<String> needRestart() {
    return needRestart;
  }

  private void poll(EditDetector polled) {
    RulesFile edited = polled == detector ? polled.poll() : null;
    if (edited != null) {
      reload(edited);
    }
  }

  private void reload(RulesFile file) {
    try {
      needRestart = apply.apply(file);
    } catch (RuntimeException e) {
      String reason =
          e instanceof SettingException ? String.valueOf(e.getMessage()) : ThrottledLog.describe(e);
      problem = reason;
      failures.incrementAndGet();
      ThrottledLog.LOG.log(Level.WARNING, "Weir keeps the last good rules. " + reason);
      events.publish(Event.Kind.RELOAD_FAILED, null, null, reason);
      return;
    }
    problem = null;
    String rest =
        needRestart.isEmpty()
            ? ""
            : "A change of " + String.join(", ", needRestart) + " needs a restart.";
    ThrottledLog.LOG.log(
        rest.isEmpty() ? Level.INFO : Level.WARNING,
        ("Weir has reloaded its rules. " + rest).strip());
    events.publish(Event.Kind.RELOADED, null, null, rest);
  }
}
