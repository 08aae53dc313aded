package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.cache.Cache;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.store.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need of one request's response: its end, to give slots back; its status, to settle
 * loans; and its body, which each front end shows to a {@link ResponseWatcher}. A request that has
 * met only limits has no tracker.
 */
public final class ResponseTracker extends Completion {
  private final HttpExchange exchange;

  /** Takes a write's status before its client has that, until a listener takes this on. */
  private @Nullable IntConsumer write;

  private final Services services;

  /** The application's word that the request counts. The attributes may be gone by its end. */
  private @Nullable AtomicBoolean counted;

  private volatile @Nullable SentStatus status;
  private volatile @Nullable FinishingMarks marks;
  private boolean isHead;
  private boolean isBodyWatched;
  volatile @Nullable Reply replyToFailure;

  /** How many of the rules a listener has been given. */
  private int claimed;

  private volatile List<ResponseCapture> captures = List.of();

  /** Null unless the request has met a breaker. */
  volatile @Nullable SenderLookup senders;

  /** Whether the request is broken, so that no failure is the service's. */
  volatile boolean isCallerToBlame;

  /** A container may end a stalled upload before the thread that reads it hears of that. */
  volatile boolean awaitsUpload;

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
    recheckCaller(request); // A later front end may stand behind the authentication.
    if (FailureClassifier.isMalformed(request.query())) {
      isCallerToBlame = true;
    }
    boolean waitsForEnd = false;
    for (AppliedRule rule : rules()) {
      if (rule.isLoan() && counted == null) {
        counted =
            request.attribute(Exchange.COUNTED) instanceof AtomicBoolean earlier
                ? earlier
                : new AtomicBoolean();
        request.setAttribute(Exchange.COUNTED, counted);
        status = new SentStatus();
      }
      waitsForEnd |= rule.needsEnd();
    }
    if (waitsForEnd && marks == null) {
      isHead = request.method().equals("HEAD");
      var marks = new FinishingMarks(services);
      this.marks = marks;
      onEnd(outcome -> release(outcome, marks));
    }
  }

  private void release(Outcome outcome, FinishingMarks marks) {
    this.marks = null;
    endHolds(outcome, marks);
    AtomicBoolean counted = this.counted;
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

  /** Whether a failure at this moment would be the caller's doing. */
  boolean blamesCaller() {
    return isCallerToBlame || awaitsUpload;
  }

  private boolean isOfApplication() {
    return !exchange.isRefused();
  }

  private void endHolds(Outcome outcome, FinishingMarks marks) {
    CallResult result = CallResult.NEUTRAL;
    try {
      result = isOfApplication() && !blamesCaller() ? FailureClassifier.of(outcome) : result;
    } finally {
      for (AppliedRule rule : rules()) {
        rule.end(result);
      }
    }
    marks.removeFromBulkheads();
  }

  private void settleLoans(AtomicBoolean counted, Outcome end, Outcome sent) {
    Store store = services.store.forOneRequest(); // The decision may have used up its time.
    if (counted.get()) {
      rules().keepLoans(store);
    } else if (!isOfApplication()) {
      rules().settleLoans(Outcome.UNKNOWN, store);
    } else {
      rules()
          .settleLoans(
              replyToFailure == null ? sent : Outcome.of(Math.max(end.status(), 500)), store);
    }
  }

  /** Null unless the request has loans, which go by the status that its client is sent. */
  @Nullable SentStatus sentStatus() {
    return status;
  }

  boolean judgesFailures() {
    return senders != null
        || !rules().where(rule -> rule.compiled.fallback.canAnswerFailure()).isEmpty();
  }

  boolean holdsAnything() {
    return marks != null;
  }

  void noteOutcome(Outcome outcome) {
    boolean wasAnsweredBefore = outcome.kind() == Outcome.Kind.ANSWERED;
    cutShort(wasAnsweredBefore ? null : outcome);
    SentStatus status = this.status;
    if (wasAnsweredBefore && status != null) {
      status.answered(outcome.status());
    }
  }

  void beforeLastByte() {
    FinishingMarks marks = this.marks;
    if (marks != null) {
      run(() -> marks.place(rules()));
    }
  }

  /** Whether the request is a HEAD that has something to give back. */
  boolean isHead() {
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
    return services.waiters.now();
  }

  /** Gives a listener what the rules that were decided since the last call need. */
  @Nullable ResponseWatcher listen(@Nullable ResponseWatcher earlier) {
    ResponseWatcher watcher = earlier != null ? earlier : new ResponseWatcher(this);
    boolean watchesBytes = marks != null && watcher.claimBytes(!isBodyWatched);
    isBodyWatched |= watchesBytes;
    // What has answered before the rules were decided is not the application's page.
    if (!exchange.wasAnsweredBefore()) {
      claimFallbacks(watcher.capture);
    }
    return watchesBytes || watcher.hasFallback() ? watcher : earlier;
  }

  private void claimFallbacks(ResponseCapture capture) {
    if (write != null) {
      capture.pendingWrite = write;
      write = null;
    }
    for (; claimed < rules().size(); claimed++) {
      if (rules().get(claimed) instanceof HttpAppliedRule rule
          && rule.compiled.fallback.canAnswerFailure()
          && rule.hasSteps()) {
        capture.add(rule);
      }
    }
    if (!capture.isEmpty() && !captures.contains(capture)) {
      captures = Stream.concat(captures.stream(), Stream.of(capture)).toList();
    }
  }

  /** Asks whose request it is, and tells its breakers. As {@link HeldResources#identify}. */
  void identify(Request request, boolean mayRefuse) {
    SenderLookup senders = this.senders;
    if (senders != null) {
      senders.ask(request);
      for (AppliedRule rule : rules()) {
        HeldResources held = rule.held;
        if (held != null) {
          held.identify(senders.sender(), mayRefuse);
        }
      }
    }
  }

  /**
   * Leaves a cached page to the listener that follows this rule, if one does. That is further out,
   * and the filters in between have had the page's bytes already.
   */
  boolean leaveToListener(HttpAppliedRule rule, Reply replay) {
    return captures.stream().anyMatch(capture -> capture.takeReplay(rule, replay));
  }

  /** Shows the caches who the caller has turned out to be. */
  void recheckCaller(Request request) {
    captures.forEach(capture -> capture.recheckCaller(request));
  }

  /** The breaker and {@code count} go by the failure, whatever the client is sent. */
  void replace(Outcome failure, Reply reply) {
    hide(failure);
    replyToFailure = reply;
  }
}
