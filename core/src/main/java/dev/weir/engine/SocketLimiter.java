package dev.weir.engine;

import dev.weir.breaker.CallResult;
import dev.weir.http.Refusal;
import dev.weir.rule.Mode;
import dev.weir.spi.MessageLimiter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the slots of a WebSocket's handshake, and takes its messages through the pipeline. */
final class SocketLimiter implements MessageLimiter {
  /** The request is gone by the first message, so what is needed of it is kept. */
  private record RuleKey(LiveRule rule, String client, String label, @Nullable String address) {}

  private enum State {
    ANSWERED,
    OPEN,
    ENDED
  }

  private static final long SECONDS_TO_OPEN = 5;

  private final Services services;
  private final List<RuleKey> keys = new ArrayList<>(1);
  private final List<HeldResources> holds = new ArrayList<>(1);
  private State state = State.ANSWERED;
  private @Nullable Future<?> expiry;
  private volatile Runnable afterEnd = () -> {};

  SocketLimiter(List<AppliedRule> rules, Services services) {
    this.services = services;
    for (AppliedRule rule : rules) {
      if (rule instanceof HttpAppliedRule request && !request.isExtraKey) {
        keys.add(new RuleKey(rule.compiled.live, rule.client, rule.label(), rule.address()));
      }
    }
    // Only now, since reading a label may throw, and the request must then still have its holds.
    for (AppliedRule rule : rules) {
      if (rule.held != null) {
        rule.held.answered();
        holds.add(rule.held);
        rule.held = null;
      }
    }
  }

  @Override
  public @Nullable Refusal message() {
    var admission = new Admission(services, Stage.CHARGE_ONLY);
    for (int i = 0; i < keys.size(); i++) {
      RuleKey key = keys.get(i);
      CompiledRule compiled = key.rule.compiled();
      if (limitsMessages(compiled)) {
        admission.add(new AppliedToMessage(compiled, key));
      }
    }
    AppliedRule refused = Pipeline.run(admission);
    if (refused != null) {
      return refused.refusal();
    }
    admission.countAllowed();
    return null;
  }

  private static boolean limitsMessages(CompiledRule compiled) {
    return !compiled.live.isRemoved
        && compiled.rule().mode() != Mode.OFF
        && !compiled.rule().messages().isEmpty();
  }

  /** The names of the rules that limit its messages or keep a slot for it. */
  private List<String> limitingRules() {
    return keys.stream()
        .map(key -> key.rule.compiled())
        .filter(
            compiled ->
                limitsMessages(compiled)
                    || compiled.components.bulkhead != null
                    || compiled.components.leases != null)
        .map(compiled -> compiled.rule().name())
        .toList();
  }

  @Override
  public boolean mayGoUnwatched() {
    List<String> rules = limitingRules();
    if (keys.stream().anyMatch(key -> key.rule.compiled().rule().needsConfigurator())) {
      services.refusedSockets.sampled(
          count ->
              "Weir refused a WebSocket that it cannot limit as the rules "
                  + rules
                  + " ask: its endpoint has no WeirConfigurator. Give it one, or add its path to"
                  + " their except. Handshakes so far: "
                  + count);
      return false;
    }
    if (!rules.isEmpty()) {
      services.unwatchedSockets.once(
          () ->
              "To Weir's rules "
                  + rules
                  + ", a WebSocket without WeirConfigurator is one request, which ends with its"
                  + " handshake. Give the endpoint that configurator to count open connections.");
    }
    return true;
  }

  @Override
  public synchronized void endUnlessOpened() {
    if (state == State.ANSWERED) {
      try {
        expiry = services.timeouts().schedule(this::expire, SECONDS_TO_OPEN, TimeUnit.SECONDS);
      } catch (RejectedExecutionException e) {
        // Weir has been closed.
      }
    }
  }

  private void expire() {
    if (advance(State.ANSWERED, State.ENDED)) {
      release();
    }
  }

  @Override
  public boolean open() {
    return advance(State.ANSWERED, State.OPEN);
  }

  @Override
  public void onEnd(Runnable action) {
    afterEnd = action;
  }

  @Override
  public void end() {
    if (advance(State.ANSWERED, State.ENDED) || advance(State.OPEN, State.ENDED)) {
      release();
    }
  }

  private synchronized boolean advance(State from, State to) {
    if (state != from) {
      return false;
    }
    state = to;
    if (expiry != null) {
      expiry.cancel(false);
      expiry = null;
    }
    return true;
  }

  private void release() {
    holds.forEach(held -> held.end(CallResult.NEUTRAL));
    afterEnd.run();
  }

  static final class AppliedToMessage extends AppliedRule {
    private final RuleKey key;

    private AppliedToMessage(CompiledRule compiled, RuleKey key) {
      super(compiled, compiled.plans().messages(), key.client, 1, 0);
      this.key = key;
    }

    @Override
    String label() {
      return key.label;
    }

    @Override
    @Nullable String address() {
      return key.address;
    }
  }
}
