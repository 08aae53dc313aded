package dev.weir.engine;

import dev.weir.body.BadBodyException;
import dev.weir.breaker.Breaker;
import dev.weir.breaker.Sender;
import dev.weir.cache.Cache;
import dev.weir.concurrency.FinishingRequests;
import dev.weir.fallback.internal.FallbackChain;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.Exchange;
import dev.weir.spi.MessageLimiter;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ResponseListener;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request, kept in a request attribute for all of its dispatches and front ends. Each time
 * that it comes by, {@link #decide} finds the rules that apply to it now and runs the {@link
 * Pipeline}. A refusal becomes a {@link Reply} through the rule's fallback.
 *
 * <p>Most requests need nothing after that. Those that hold a slot, have permits on loan or may be
 * cached get a {@link ResponseTracker}.
 */
public final class HttpExchange extends Admission implements Exchange {
  private final Settings settings;
  private @Nullable PostponedRules postponed;
  private FinishingRequests.@Nullable Wait finishingWait;
  private volatile @Nullable ResponseTracker tracker;
  private @Nullable Refusal refusal;
  private @Nullable Reply reply;
  private boolean isExempt;
  private boolean isChallenged;
  private boolean isEndClaimed;

  /** Whether the latest decision is made behind the sign-in. */
  private boolean isBehindSignIn;

  HttpExchange(Services services, Settings settings) {
    super(services, Stage.ALL);
    this.settings = settings;
  }

  @Override
  public void resume(Request request, Phase phase) {
    if (knowsCaller(phase) && hasRulesLeft()) {
      decide(request, phase, null, Endpoint.PLAIN);
    }
    if (tracker != null) {
      notePhase(phase);
      tracker.recheckCaller(request);
    }
  }

  @Override
  public void noteCaller(Request request, Phase phase) {
    if (tracker != null && tracker.holdsAnything() && !tracker.isCallerToBlame) {
      notePhase(phase);
      tracker.identify(request, /* mayRefuse= */ false);
    }
  }

  private void notePhase(Phase phase) {
    SenderLookup senders = senders();
    if (senders != null && isBehindSignIn(phase)) {
      senders.passedSignIn();
    }
  }

  private @Nullable SenderLookup senders() {
    return tracker == null ? null : tracker.senders;
  }

  @Override
  Sender sender(AppliedRule rule, Breaker breaker) {
    var applied = (HttpAppliedRule) rule;
    SenderLookup senders = senders();
    if (senders == null) {
      senders = new SenderLookup(applied.clientAddress());
      tracker().senders = senders;
    }
    if (isBehindSignIn) {
      senders.passedSignIn();
    }
    if (isBehindSignIn || (mayHold() && breaker.needsSender())) {
      senders.askOrAwait(applied.request());
    }
    return senders.sender();
  }

  /** Lets the breakers that have admitted the request by its address decide again. */
  private void showSender(Request request, Phase phase) {
    SenderLookup senders = senders();
    if (senders != null && knowsCaller(phase)) {
      notePhase(phase);
      tracker().identify(request, senders.isAwaited() && isBehindSignIn);
      senders.stopWaiting();
    }
  }

  /** Without a matcher, only the rules that were postponed are decided. */
  void decide(Request request, Phase phase, @Nullable RuleMatcher matcher, Endpoint endpoint) {
    if (phase != Phase.BEFORE_SIGN_IN && keepsCharges(phase)) {
      keepCharges();
    }
    if (phase == Phase.ERROR_PAGE || isRefused()) {
      return;
    }
    isChallenged = phase == Phase.CHALLENGED;
    if (phase == Phase.ANSWERED || isChallenged) {
      stages = Stage.HOLDING_NOTHING;
    }
    isBehindSignIn = isBehindSignIn(phase);
    int earlier = rules().size();
    try {
      showSender(request, phase);
      if (endpoint == Endpoint.UNLIMITED) {
        postponed().lift();
      } else if (matcher != null) {
        matcher.match(request, endpoint, this);
      }
      boolean isAdmitted =
          postponed == null
              ? Pipeline.run(this) == null
              : runWithPostponed(postponed, request, phase);
      if (isAdmitted) {
        admit(request);
      }
    } catch (Throwable e) {
      abandon(earlier); // No front end watches for the end yet.
      postponed().restore();
      throw e;
    }
  }

  private static boolean knowsCaller(Phase phase) {
    return phase != Phase.BEFORE_SIGN_IN && phase != Phase.FORWARDED;
  }

  private static boolean isBehindSignIn(Phase phase) {
    return phase == Phase.AFTER_SIGN_IN || phase == Phase.FORWARDED_AFTER_SIGN_IN;
  }

  /** Whether a handler, or a sign-in that a rule guards, has run for the permits taken so far. */
  private boolean keepsCharges(Phase phase) {
    boolean isFiltersDispatch =
        phase == Phase.FORWARDED_AFTER_SIGN_IN || (phase == Phase.FORWARDED && hasRulesLeft());
    return isFiltersDispatch
        ? rules().stream().anyMatch(rule -> rule.compiled.rule().guardsLogin())
        : phase != Phase.AFTER_SIGN_IN;
  }

  private boolean runWithPostponed(PostponedRules postponed, Request request, Phase phase) {
    boolean isCallerKnown = knowsCaller(phase);
    postponed.applyDue(request, isCallerKnown, /* ofBody= */ false, this);
    if (Pipeline.run(this) != null) {
      return false;
    }
    try {
      rules().pauseBreakers(true);
      if (!postponed.applyDue(request, isCallerKnown, /* ofBody= */ true, this)) {
        return true;
      }
    } catch (BadBodyException bad) {
      // No rule has refused, so what the others have charged stays, and bounds such requests.
      setReply(request, null, FallbackChain.answer(bad));
      undecided().forEach(AppliedRule::skip);
      return true;
    } finally {
      rules().pauseBreakers(false);
    }
    return Pipeline.run(this) == null;
  }

  /** After each decision that lets the request by, since a forward may come after its end. */
  private void admit(Request request) {
    if (!hasRulesLeft()) {
      countAllowed();
    }
    if (tracker != null || !rules().where(AppliedRule::needsResponse).isEmpty()) {
      tracker().admitted(request);
    }
  }

  PostponedRules postponed() {
    if (postponed == null) {
      postponed = new PostponedRules();
    }
    return postponed;
  }

  @Override
  public boolean hasRulesLeft() {
    SenderLookup senders = senders();
    boolean hasPostponed = postponed != null && !postponed.isEmpty() && !isExempt;
    return (hasPostponed || (senders != null && senders.isAwaited())) && reply() == null;
  }

  @Override
  public List<String> rulesLeft() {
    return postponed().names();
  }

  /** Once {@code exempt} holds for a request, it does for all that follows. */
  boolean isExempt(Caller caller) {
    List<CompiledCondition> exempt = settings.exempt();
    if (!isExempt) {
      isExempt =
          CompiledCondition.anyReadsBody(exempt, caller)
              ? isExemptByBody(caller)
              : CompiledCondition.anyHolds(exempt, caller, CompiledCondition.ALWAYS);
    }
    return isExempt;
  }

  private boolean isExemptByBody(Caller caller) {
    BodyReading reading = postponed().reading(caller, this);
    reading.begin(caller, BodyReading.Bounds.SHORT_WAIT, /* isEnforced= */ false);
    try {
      return CompiledCondition.anyHolds(settings.exempt(), caller, CompiledCondition.ALWAYS)
          && !reading.isLacking();
    } catch (BadBodyException bad) {
      return false; // A body that cannot be read exempts nobody.
    } finally {
      reading.end();
    }
  }

  @Override
  boolean refusesBeforeCharge(AppliedRule rule) {
    if (postponed == null || !postponed.hasLackedRoom(rule.compiled)) {
      return false;
    }
    rule.refuseForNow(Refusal.Cause.UPLOADS);
    return true;
  }

  /** Whether something answered before the rules were decided. */
  boolean wasAnsweredBefore() {
    return !mayHold();
  }

  @Override
  long waitLeft(AppliedRule rule) {
    return wasAnsweredBefore() ? 0 : super.waitLeft(rule);
  }

  /** Keeps trying while the client's request before this one is {@link FinishingRequests}. */
  @Override
  boolean awaitRetry(AppliedRule refused) {
    if (!wasAnsweredBefore() && refused instanceof HttpAppliedRule rule && rule.mayFitSoon()) {
      FinishingRequests finishing = Objects.requireNonNull(rule.compiled.components.finishing);
      FinishingRequests.Wait wait =
          finishingWait != null
              ? finishingWait
              : finishing.beginWait(rule.client, rule.sender(), rule.meetsMark());
      finishingWait = wait;
      if (wait != null) {
        rules().releaseForWait();
        if (wait.pause()) {
          store = services.store.forOneRequest();
          return true;
        }
      }
    }
    endFinishingWait();
    return false;
  }

  private void endFinishingWait() {
    if (finishingWait != null) {
      finishingWait.close();
      finishingWait = null;
    }
  }

  @Override
  void endRun(boolean isAdmitted) {
    endFinishingWait();
    super.endRun(isAdmitted);
  }

  @Override
  boolean answerRefusal(AppliedRule refused) {
    if (isChallenged && refused.lacksOnlyQuota()) {
      return true;
    }
    var rule = (HttpAppliedRule) refused;
    Refusal refusal = rule.refusal();
    Reply reply = rule.fallBack(refusal, this);
    boolean isLeft = reply.isReplay() && tracker != null && tracker.leaveToListener(rule, reply);
    setReply(rule.request(), refusal, isLeft ? Reply.of(503) : reply);
    rule.countRefused(reply.header(FallbackChain.HEADER));
    return reply.proceeds();
  }

  /** There is no refusal where the request itself is at fault. */
  private void setReply(Request request, @Nullable Refusal refusal, Reply reply) {
    if (reply.proceeds() && this.reply != null) {
      return; // The first had the longer wait.
    }
    this.refusal = refusal;
    this.reply = reply;
    if (reply.proceeds() && refusal != null) {
      request.setAttribute(DEGRADED, refusal.rule());
    }
  }

  void replaceReply(Reply replay) {
    reply = replay;
  }

  /** Whether Weir answers before the application has run. */
  boolean isRefused() {
    return reply != null && !reply.proceeds();
  }

  @Override
  public boolean isDegraded() {
    return reply != null && reply.proceeds();
  }

  @Override
  public @Nullable Reply reply() {
    return isRefused() ? reply : replyToFailure();
  }

  private @Nullable Reply replyToFailure() {
    return tracker == null ? null : tracker.replyToFailure;
  }

  @Override
  public @Nullable String writeHeaders(BiConsumer<String, String> set) {
    String written =
        LimitHeaders.write(settings.headers(), rules(), AnswerHeaders.bannedSeconds(refusal), set);
    if (replyToFailure() != null) {
      set.accept("Cache-Control", "no-store");
      return FallbackChain.HEADER;
    }
    if (refusal == null || reply == null) {
      return written;
    }
    AnswerHeaders.write(refusal, reply, set);
    return FallbackChain.HEADER;
  }

  /** Whatever rules it meets, a request that writes makes cached responses untrue. */
  void watchWrite(Request request) {
    Cache.PendingWrite write = services.cache.write(request, settings.proxies());
    if (write != null) {
      tracker().watch(write);
    }
  }

  /** Made at the first call. */
  public synchronized ResponseTracker tracker() {
    ResponseTracker known = tracker;
    if (known == null) {
      known = new ResponseTracker(this);
      tracker = known;
    }
    return known;
  }

  @Override
  public @Nullable ResponseListener listen(@Nullable ResponseListener earlier) {
    return tracker == null || reply() != null ? earlier : tracker.listen((ResponseWatcher) earlier);
  }

  @Override
  public void finish(Outcome outcome) {
    if (tracker != null) {
      tracker.finish(outcome);
    }
  }

  @Override
  public boolean claimEnd() {
    boolean wasFree = !isEndClaimed;
    isEndClaimed = true;
    return wasFree;
  }

  @Override
  public boolean needsEnd() {
    return tracker != null && tracker.needsEnd();
  }

  @Override
  public void releaseEnd() {
    isEndClaimed = false;
  }

  @Override
  public void noteOutcome(Outcome outcome) {
    if (tracker != null) {
      tracker.noteOutcome(outcome);
    }
  }

  @Override
  public boolean holdsAnything() {
    return tracker != null && tracker.holdsAnything();
  }

  @Override
  public void beforeLastByte() {
    if (tracker != null) {
      tracker.beforeLastByte();
    }
  }

  @Override
  public void expectStatus(BooleanSupplier subscribe) {
    SentStatus status = tracker == null ? null : tracker.sentStatus();
    if (status != null) {
      status.expect(subscribe);
    }
  }

  @Override
  public void reportStatus(int sent) {
    SentStatus status = tracker == null ? null : tracker.sentStatus();
    if (status != null) {
      status.report(sent);
    }
  }

  @Override
  public void awaitsUpload(boolean isWaiting) {
    if (tracker != null) {
      tracker.awaitsUpload = isWaiting;
    }
    rules().pauseBreakers(isWaiting);
  }

  @Override
  public void blameCaller() {
    if (tracker != null) {
      tracker.isCallerToBlame = true;
    }
  }

  @Override
  public boolean judgesFailures() {
    return tracker != null && tracker.judgesFailures();
  }

  @Override
  public MessageLimiter upgrade() {
    return new SocketLimiter(rules(), services);
  }
}
