package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.fallback.internal.Fallback;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.HeaderStyle;
import dev.weir.spi.Outcome;
import dev.weir.store.Store;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the rules have decided about one request, over every dispatch and front end. */
public final class HttpExchange extends Completion {
  /** The request attribute that names the rule whose {@code proceed} let the request go on. */
  public static final String DEGRADED = "dev.weir.degraded";

  /** The store for all that this request waits for. */
  Store store;

  /** What must hear a write's status before its client does, until a backup takes that on. */
  @Nullable IntConsumer write;

  private final Services services;
  private final Set<HeaderStyle> styles;
  private AppliedRules demands = AppliedRules.NONE;
  private @Nullable Deadline deadline;
  private @Nullable CountMark counted;
  private volatile @Nullable SentStatus status;
  private int kept;

  /** How many of the demands have been through their stages, and not been undone. */
  private int admitted;

  private volatile @Nullable FinishingMarks marks;
  private boolean isHead;
  private boolean isBodyWatched;
  private boolean isAnswered;
  private boolean isExempt;
  private boolean hasRulesLeft;
  private boolean hasReachedProvider;
  private @Nullable Refusal refusal;
  private @Nullable Reply reply;
  private boolean hasReplacedAnswer;
  private volatile @Nullable Reply standIn;

  /** How many of the demands a backup has been claimed for. */
  private int backed;

  private List<ResponseCapture> backups = List.of();

  HttpExchange(Set<HeaderStyle> styles, Services services) {
    this.services = services;
    this.store = services.store.forOneRequest();
    this.styles = styles;
  }

  /** For a request that asks again after a pause. */
  void renewStoreTimeout() {
    store = services.store.forOneRequest();
  }

  void leaveRules() {
    hasRulesLeft = true;
  }

  void takeUpRules(boolean isAtProvider) {
    hasRulesLeft = false;
    hasReachedProvider |= isAtProvider;
  }

  /** Whether the request goes on, with rules that wait for its identity to be known. */
  public boolean hasRulesLeft() {
    return hasRulesLeft && reply() == null;
  }

  /** Whether rules were left to a provider that the request has not come to. */
  public boolean hasMissedProvider() {
    return hasRulesLeft() && !hasReachedProvider;
  }

  /** Whether a rule refused the request, and its {@code proceed} step let it go on. */
  public boolean isDegraded() {
    return reply != null && reply.proceeds();
  }

  boolean isExempt() {
    return isExempt;
  }

  void exempt() {
    isExempt = true;
  }

  void add(AppliedRule demand) {
    demands = demands.plus(demand);
  }

  void markAdmitted() {
    admitted = demands.size();
  }

  /** Gives back all that the application has not run for. */
  void undo() {
    admitted = kept;
    AppliedRule.undo(unkept(), store);
  }

  /**
   * Something has thrown during a decision, before which the request had so many demands. The later
   * ones give back what they hold and were lent. Other permits that were granted stay, and bound
   * such requests. A rule that has granted nothing is met again if the request goes on after all.
   */
  void abandon(int earlier) {
    AppliedRules fresh = AppliedRules.NONE;
    AppliedRules met = AppliedRules.NONE;
    for (int i = 0; i < demands.size(); i++) {
      fresh = i >= earlier ? fresh.plus(demands.get(i)) : fresh;
      met = i < admitted ? met.plus(demands.get(i)) : met;
    }
    demands = met;
    kept = Math.min(kept, met.size());
    backed = Math.min(backed, met.size());
    fresh.forEach(demand -> demand.end(Result.NEUTRAL));
    AppliedRules loans = fresh.where(AppliedRule::isLoan);
    run(
        isAnswered
            ? () -> loans.settleLoans(Outcome.UNKNOWN, store)
            : () -> AppliedRule.undo(loans, store));
  }

  /** The application has run for what is charged so far, so no later refusal gives that back. */
  public void keepCharges() {
    kept = demands.size();
  }

  /** The application has answered, so there is nothing left to wait for or to hold a slot for. */
  void answered() {
    keepCharges();
    deadline().expire();
    isAnswered = true;
  }

  boolean isAnswered() {
    return isAnswered;
  }

  /** There is no refusal where the request itself is at fault. */
  void answer(Request request, @Nullable Refusal refusal, Reply reply) {
    if (reply.proceeds() && this.reply != null) {
      return; // The first had the longer wait.
    }
    this.refusal = refusal;
    this.hasReplacedAnswer = this.reply != null;
    this.reply = reply;
    if (reply.proceeds() && refusal != null) {
      request.setAttribute(DEGRADED, refusal.rule());
    }
  }

  AppliedRules demands() {
    return demands;
  }

  List<AppliedRule> unkept() {
    return kept == 0 ? demands : demands.subList(kept, demands.size());
  }

  Deadline deadline() {
    if (deadline == null) {
      deadline = new Deadline(services.waiting);
    }
    return deadline;
  }

  /** For each decision that lets the request by, since a forward may come after its end. */
  void goOn(Request request) {
    see(request); // A later front end may stand behind the authentication.
    boolean waitsForEnd = false;
    for (int i = 0; i < demands.size(); i++) {
      AppliedRule demand = demands.get(i);
      if (!hasRulesLeft) {
        demand.count(true, null);
      }
      if (demand.isLoan() && counted == null) {
        counted = CountMark.of(request);
        status = new SentStatus();
      }
      waitsForEnd |= demand.hold != null || demand.isLoan();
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
      run(() -> marks.place(demands));
    }
    status.whenKnown(
        outcome,
        sent -> {
          settleLoans(counted, outcome, sent);
          marks.remove();
        });
  }

  private boolean isOfApplication() {
    return reply == null || reply.proceeds();
  }

  private void endHolds(Outcome outcome, FinishingMarks marks) {
    Result result = Result.NEUTRAL;
    try {
      result = isOfApplication() ? FailureClassifier.of(outcome) : result;
    } finally {
      for (AppliedRule demand : demands) {
        demand.end(result);
      }
    }
    marks.removeFromBulkheads();
  }

  private void settleLoans(CountMark counted, Outcome end, Outcome sent) {
    Store store = services.store.forOneRequest(); // The decision may have used up its time.
    if (counted.isMarked()) {
      demands.keepLoans(store);
    } else if (!isOfApplication()) {
      demands.settleLoans(Outcome.UNKNOWN, store);
    } else {
      demands.settleLoans(standIn == null ? sent : Outcome.of(Math.max(end.status(), 500)), store);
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
      run(() -> marks.place(demands));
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
    return new MessageLimiter(demands, services);
  }

  /**
   * Tells the breakers whether the request waits for its caller, which is not the service's time.
   */
  public void awaitsUpload(boolean isWaiting) {
    demands.pauseTickets(isWaiting);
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
    for (; backed < demands.size(); backed++) {
      if (demands.get(backed) instanceof HttpAppliedRule demand
          && demand.compiled.fallback.canStandIn()
          && demand.hasSteps()) {
        backup = backup != null ? backup : new ResponseCapture(this);
        backup.add(demand, mayCopy);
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

  /** What to send in the application's place; null if the request goes on. */
  public @Nullable Reply reply() {
    return reply == null || reply.proceeds() ? standIn : reply;
  }

  /** Whether an earlier answer may have left headers on the response that are no longer true. */
  public boolean hasReplacedAnswer() {
    return hasReplacedAnswer;
  }

  /**
   * Gives each header for the response once, apart from those of the {@link #reply()}.
   *
   * @return the name of one of them, or null if there are none
   */
  public @Nullable String writeHeaders(BiConsumer<String, String> set) {
    String written = LimitHeaders.write(styles, demands, AnswerHeaders.bannedSeconds(refusal), set);
    if (standIn != null) {
      set.accept("Cache-Control", "no-store");
      return Fallback.HEADER;
    }
    if (refusal == null || reply == null) {
      return written;
    }
    AnswerHeaders.write(refusal, reply, set);
    return Fallback.HEADER;
  }
}
