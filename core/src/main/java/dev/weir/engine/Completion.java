package dev.weir.engine;

import dev.weir.spi.Outcome;
import dev.weir.spi.ThrottledLog;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The work that waits for the end of one request, and that runs exactly once. */
public abstract class Completion {
  private static final ThrottledLog FAILURE = new ThrottledLog();

  private record Work(Consumer<Outcome> action, @Nullable Work earlier) {}

  private volatile @Nullable Work latest;
  private volatile @Nullable Outcome cut;
  private volatile @Nullable Outcome hidden;
  private @Nullable Outcome outcome;

  Completion() {}

  /**
   * Runs this when the response has ended, on any thread, before all that was registered earlier.
   * Front ends look for work when they have decided, so register it no later than that.
   */
  public final void onEnd(Consumer<Outcome> action) {
    Outcome past;
    synchronized (this) {
      past = outcome;
      if (past == null) {
        latest = new Work(action, latest);
      }
    }
    if (past != null) {
      Outcome known = past;
      run(() -> action.accept(known));
    }
  }

  /** Whether any work waits. If none does, a front end need not watch for the end. */
  final boolean needsEnd() {
    return latest != null;
  }

  /** Notes what broke the body off, where that will not reach the one who reports; null forgets. */
  final void cutShort(@Nullable Outcome failure) {
    cut = failure;
  }

  final boolean isCutShort() {
    return cut != null;
  }

  /** Notes a failure that a fallback will hide from the one who reports. */
  final void hide(Outcome failure) {
    hidden = failure;
  }

  /** Ends the request. Safe from any thread; only the first call counts. */
  final void finish(Outcome reported) {
    Outcome cut = this.cut;
    Outcome hidden = this.hidden;
    Outcome ended = hidden != null ? hidden : cut != null ? cut : reported;
    Work work;
    synchronized (this) {
      if (outcome != null) {
        return;
      }
      outcome = ended;
      work = latest;
      latest = null;
    }
    for (; work != null; work = work.earlier) {
      Consumer<Outcome> action = work.action;
      run(() -> action.accept(ended));
    }
  }

  /** Runs one step of an end. What it throws is logged, so that the other steps still run. */
  static void run(Runnable step) {
    try {
      step.run();
    } catch (Throwable e) {
      FAILURE.threw("Weir's work at the end of a request threw", e);
    }
  }
}
