package dev.weir.engine;

import dev.weir.cache.Head;
import dev.weir.cache.PendingEntry;
import dev.weir.cache.WithdrawalCheck;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Outcome;
import dev.weir.spi.ThrottledLog;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the caches and files of the rules that were decided at one front end want of a response: a
 * copy if it is good, and to stand in if it is a failure. Both happen at that front end, so that a
 * replay passes the same filters as the bytes that were copied had ahead of them.
 */
public final class ResponseCapture {
  private final ResponseTracker tracker;
  private final List<HttpAppliedRule> rules = new ArrayList<>(1);
  private List<WithdrawalCheck> checks = List.of();
  private List<PendingEntry> copies = List.of();
  private volatile @Nullable IntConsumer write;
  private volatile boolean hasLooked;

  ResponseCapture(ResponseTracker tracker) {
    this.tracker = tracker;
  }

  void add(HttpAppliedRule rule, boolean mayCopy) {
    rules.add(rule);
    if (rule.visit == null || tracker.exchange().isDegraded()) {
      return;
    }
    WithdrawalCheck check = rule.visit.withdrawalCheck();
    if (check == null) {
      return;
    }
    if (checks.isEmpty()) {
      tracker.onEnd(this::end);
    }
    checks = plus(checks, check);
    PendingEntry copy = mayCopy ? rule.visit.startEntry() : null;
    if (copy != null) {
      copies = plus(copies, copy);
    }
  }

  /** Takes on a write, whose status may drop pages. */
  void add(IntConsumer write) {
    this.write = write;
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return list.isEmpty() ? List.of(last) : Stream.concat(list.stream(), Stream.of(last)).toList();
  }

  /** A denial that is thrown becomes a 401, a 403 or a redirect in a filter further out. */
  private void end(Outcome outcome) {
    copies.forEach(PendingEntry::requestEnded);
    Throwable thrown = outcome.thrown();
    int status = thrown != null && isDenial(thrown) ? 403 : outcome.status();
    if (isOfApplication()) {
      checks.forEach(check -> check.onResponse(status));
    }
  }

  private static boolean isDenial(Throwable thrown) {
    return Outcome.hasCause(thrown, FailureClassifier::isDenial);
  }

  /** Not if Weir has made the answer, or had the application make it cheaply. */
  private boolean isOfApplication() {
    return tracker.exchange().reply() == null && !tracker.exchange().isDegraded();
  }

  /** Whether the head is wanted, which may say that a kept page is gone. */
  public boolean wantsHead() {
    return !checks.isEmpty() || write != null;
  }

  /** Whether the body is wanted. Once it is not, it never is again. */
  public boolean isCopying() {
    for (int i = 0; i < copies.size(); i++) {
      if (!copies.get(i).isOver()) {
        return true;
      }
    }
    return false;
  }

  /** Notes who the caller has turned out to be. */
  public void see(Request request) {
    for (int i = 0; i < checks.size(); i++) {
      checks.get(i).recheckCaller(request);
    }
  }

  /** Drops what the head withdraws, and spares the copying of a body that it rules out. */
  public void check(Head head) {
    hear(head);
    tellWrite(head.status());
    copies.forEach(copy -> copy.check(head));
  }

  /** Drops what a status withdraws. To be called before the client can have it. */
  public void check(int status) {
    if (isOfApplication()) {
      checks.forEach(check -> check.onResponse(status));
    }
    tellWrite(status);
  }

  private void tellWrite(int status) {
    IntConsumer write = this.write;
    if (write != null) {
      write.accept(status);
    }
  }

  private void hear(Head head) {
    if (isOfApplication()) {
      checks.forEach(check -> check.onResponse(head));
    }
  }

  /** The bytes that the response has taken. */
  public void write(byte[] bytes, int offset, int length) {
    for (int i = 0; i < copies.size(); i++) {
      copies.get(i).write(bytes, offset, length);
    }
  }

  /** The same as a stream. */
  public OutputStream sink() {
    return new OutputStream() {
      @Override
      public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        ResponseCapture.this.write(bytes, offset, length);
      }
    };
  }

  /** The response has taken its bytes back. */
  public void restart() {
    copies.forEach(PendingEntry::restart);
  }

  /** The body is not whole. */
  public void giveUp() {
    copies.forEach(copy -> copy.abandon(null));
  }

  /** The same, for a reason that the operator should hear if the rule never keeps anything. */
  public void giveUp(String reason) {
    copies.forEach(copy -> copy.abandon(reason));
  }

  /** The body has ended, but filters in front may still change the head that is to be kept. */
  public void awaitHead() {
    copies.forEach(PendingEntry::awaitHead);
  }

  /** The body has ended. It is no good if a front end further in saw it break off. */
  public void keep(Head head) {
    if (!isOfApplication() || tracker.isCutShort()) {
      giveUp();
    }
    hear(head);
    copies.forEach(copy -> copy.complete(head));
  }

  /**
   * Finds what to send in the place of an application that has failed before anything was sent.
   * From then on that is the passage's reply, and the failure is how the request ends. Null if
   * there is nothing, if the 5xx is Weir's own, or if the client has gone or been denied access.
   */
  public @Nullable Reply standIn(Outcome failure) {
    giveUp();
    if (hasLooked
        || tracker.exchange().reply() != null
        || failure.kind() == Outcome.Kind.CLIENT_GONE) {
      return null;
    }
    hasLooked = true;
    Throwable thrown = failure.thrown();
    if (thrown != null && isDenial(thrown)) {
      return null;
    }
    for (HttpAppliedRule rule : rules) {
      if (rule.visit != null) {
        rule.visit.fail(Math.max(failure.status(), 500));
      }
      Reply reply = rule.standIn();
      if (reply != null) {
        tracker.standIn(reply, failure);
        return reply;
      }
    }
    return null;
  }

  /** Logs an exception that the server will not see, as the server would have. */
  public static void log(Throwable thrown) {
    ThrottledLog.LOG.log(
        Level.ERROR, "The application failed, and Weir answered in its place.", thrown);
  }
}
