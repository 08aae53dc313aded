package dev.weir.engine;

import dev.weir.spi.Outcome;
import dev.weir.spi.ThrottledLog;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The work that waits for the end of one request, and that runs exactly once. */
public abstract class Completion {
  private static final ThrottledLog FAILURE = new ThrottledLog();

  private record Work(Consumer<Outcome> action, @Nullable Work earlier) {}

  private volatile @Nullable Work latest;
  private volatile @Nullable Throwable cut;
  private volatile @Nullable Outcome hidden;
  private volatile @Nullable IOException failedWrite;
  private volatile @Nullable Consumer<IOException> afterFailedWrite;
  private @Nullable Outcome outcome;
  private boolean isClaimed;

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
  public final boolean needsEnd() {
    return latest != null;
  }

  /** Whether the caller is the outermost front end, and so the one to call {@link #finish}. */
  public final boolean claimEnd() {
    boolean wasFree = !isClaimed;
    isClaimed = true;
    return wasFree;
  }

  /** Leaves the end to whichever front end a later dispatch meets. */
  public final void releaseEnd() {
    isClaimed = false;
  }

  /** Notes what broke the body off, where that will not reach the one who reports; null forgets. */
  public final void cutShort(@Nullable Throwable thrown) {
    cut = thrown;
  }

  final boolean isCutShort() {
    return cut != null;
  }

  /** Until the end, runs this at each write that fails, and now if one has. */
  public final void onFailedWrite(Consumer<IOException> action) {
    afterFailedWrite = action;
    IOException thrown = failedWrite;
    if (thrown != null) {
      writeFailed(thrown);
    }
  }

  final void writeFailed(IOException thrown) {
    failedWrite = thrown;
    Consumer<IOException> action = afterFailedWrite;
    if (action != null && needsEnd()) {
      run(() -> action.accept(thrown));
    }
  }

  /** Notes a failure that a stand-in will hide from the one who reports. */
  final void hide(Outcome failure) {
    hidden = failure;
  }

  /** Ends the request. Safe from any thread; only the first call counts. */
  public final void finish(Outcome reported) {
    Throwable cut = this.cut;
    Outcome hidden = this.hidden;
    Outcome ended = hidden != null ? hidden : cut == null ? reported : Outcome.cutShort(cut);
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
      FAILURE.sampled(
          count -> "Weir's work at the end of a request threw " + ThrottledLog.describe(e));
    }
  }
}
