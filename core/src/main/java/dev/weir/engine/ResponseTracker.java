package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.cache.Cache;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Outcome;
import dev.weir.store.Store;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the rules want of one request's response: its end, to give slots back; its status, to settle
 * loans; and its body, to cache it or to slow it down.
 */
public final class ResponseTracker extends Completion {
  private final HttpExchange exchange;

  /** What must hear a write's status before its client does, until a backup takes that on. */
  private @Nullable IntConsumer write;

  private final Services services;
  private @Nullable CountMark counted;
  private volatile @Nullable SentStatus status;
  private volatile @Nullable FinishingMarks marks;
  private boolean isHead;
  private boolean isBodyWatched;
  volatile @Nullable Reply standIn;

  /** How many of the rules a backup has been claimed for. */
  private int backed;

  private List<ResponseCapture> backups = List.of();

  ResponseTracker(HttpExchange exchange) {
    this.exchange = exchange;
    this.services = exchange.services;
  }

  HttpExchange exchange() {
    return exchange;
  }

  AppliedRules rules() {
    return exchange.rules();
  }

  /** Tells a write of its status before the client has that, and at the end, as it may work on. */
  void watch(Cache.PendingWrite write) {
    this.write = write.mayHaveEntries() ? write::onResponse : null;
    onEnd(outcome -> write.onResponse(outcome.status()));
  }

  /** For each decision that lets the request by. */
  void admitted(Request request) {
    see(request); // A later front end may stand behind the authentication.
    boolean waitsForEnd = false;
    for (AppliedRule rule : rules()) {
      if (rule.isLoan() && counted == null) {
        counted = CountMark.of(request);
        status = new SentStatus();
      }
      waitsForEnd |= rule.needsEnd();
    }
    if (waitsForEnd && marks == null) {
      isHead = request.method().equals("HEAD");
      var marks = new FinishingMarks(services);
      this.marks = marks;
      onEnd(outcome -> letGo(outcome, marks));
    }
  }

  private void letGo(Outcome outcome, FinishingMarks marks) {
    this.marks = null;
    endHolds(outcome, marks);
    CountMark counted = this.counted;
    SentStatus status = this.status;
    if (counted == null || status == null) {
      marks.remove();
      return;
    }
    if (status.isPending()) {
      // A filter in front or an error page may complete the response first.
      run(() -> marks.place(rules()));
    }
    status.whenKnown(
        outcome,
        sent -> {
          settleLoans(counted, outcome, sent);
          marks.remove();
        });
  }

  private boolean isOfApplication() {
    return !exchange.isRefused();
  }

  private void endHolds(Outcome outcome, FinishingMarks marks) {
    CallResult result = CallResult.NEUTRAL;
    try {
      result = isOfApplication() ? FailureClassifier.of(outcome) : result;
    } finally {
      for (AppliedRule rule : rules()) {
        rule.end(result);
      }
    }
    marks.removeFromBulkheads();
  }

  private void settleLoans(CountMark counted, Outcome end, Outcome sent) {
    Store store = services.store.forOneRequest(); // The decision may have used up its time.
    if (counted.isMarked()) {
      rules().keepLoans(store);
    } else if (!isOfApplication()) {
      rules().settleLoans(Outcome.UNKNOWN, store);
    } else {
      rules().settleLoans(standIn == null ? sent : Outcome.of(Math.max(end.status(), 500)), store);
    }
  }

  /** Null unless the request has loans, which go by the status that its client is sent. */
  public @Nullable SentStatus sentStatus() {
    return status;
  }

  /** Whether the request has slots or loans to give back at its end. */
  public boolean holdsAnything() {
    return marks != null;
  }

  /**
   * To be called before the client may have the whole response, so that its next request waits for
   * this one's end. A call that comes too early does little harm. Safe from any thread.
   */
  public void beforeLastByte() {
    FinishingMarks marks = this.marks;
    if (marks != null) {
      run(() -> marks.place(rules()));
    }
  }

  /** Whether the request is a HEAD that has something to give back. */
  public boolean isHead() {
    return isHead;
  }

  /** Gives back the slots of a HEAD, whose client has all that it will get. */
  void headSent(int status) {
    FinishingMarks marks = this.marks;
    if (marks != null) {
      endHolds(Outcome.of(status), marks);
      if (counted == null) {
        marks.remove();
      }
    }
  }

  long now() {
    return services.waiting.now();
  }

  /** For a handshake that has succeeded: its connection takes over what the request holds. */
  public MessageLimiter converse() {
    return new MessageLimiter(rules(), services);
  }

  /**
   * Tells the breakers whether the request waits for its caller, which is not the service's time.
   */
  public void awaitsUpload(boolean isWaiting) {
    rules().pauseBreakers(isWaiting);
  }

  /** What the rules met since the last call need to know of the response's body, if anything. */
  public @Nullable BodyListener claimBody() {
    BodyListener body = marks == null ? null : BodyListener.claim(this, !isBodyWatched);
    isBodyWatched |= body != null;
    return body;
  }

  /**
   * What the caches and files of the rules met since the last call want of the response, if
   * anything.
   *
   * @param earlier what this front end has from its last call, to add to
   * @param mayCopy whether the front end will see the whole body
   */
  public @Nullable ResponseCapture claimBackup(@Nullable ResponseCapture earlier, boolean mayCopy) {
    ResponseCapture backup = earlier;
    if (write != null) {
      backup = backup != null ? backup : new ResponseCapture(this);
      backup.add(write);
      write = null;
    }
    for (; backed < rules().size(); backed++) {
      if (rules().get(backed) instanceof HttpAppliedRule rule
          && rule.compiled.fallback.canAnswerFailure()
          && rule.hasSteps()) {
        backup = backup != null ? backup : new ResponseCapture(this);
        backup.add(rule, mayCopy);
      }
    }
    if (backup != null && !backups.contains(backup)) {
      backups = Stream.concat(backups.stream(), Stream.of(backup)).toList();
    }
    return backup;
  }

  /** Shows the caches who the caller has turned out to be. */
  public void see(Request request) {
    for (int i = 0; i < backups.size(); i++) {
      backups.get(i).see(request);
    }
  }

  /** The breaker and {@code count} go by the failure, whatever the client is sent. */
  void standIn(Reply reply, Outcome failure) {
    hide(failure);
    standIn = reply;
  }
}
