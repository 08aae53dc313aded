package dev.weir.engine;

import dev.weir.breaker.BreakerCall;
import dev.weir.breaker.CallResult;
import dev.weir.engine.Loans.End;
import dev.weir.http.Refusal.Cause;
import dev.weir.spi.Outcome;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An immutable list of applied rules. Most requests have one, which then needs no array. */
final class AppliedRules extends AbstractList<AppliedRule> {
  private static final AppliedRule[] NO_MORE = {};
  static final AppliedRules NONE = new AppliedRules(null, NO_MORE);

  private final @Nullable AppliedRule first;
  private final AppliedRule[] rest;

  private AppliedRules(@Nullable AppliedRule first, AppliedRule[] rest) {
    this.first = first;
    this.rest = rest;
  }

  private static AppliedRules copyOf(List<AppliedRule> list) {
    return list.isEmpty()
        ? NONE
        : new AppliedRules(list.get(0), list.subList(1, list.size()).toArray(NO_MORE));
  }

  @Override
  public AppliedRule get(int index) {
    return index == 0 ? Objects.requireNonNull(first) : rest[index - 1];
  }

  @Override
  public int size() {
    return first == null ? 0 : 1 + rest.length;
  }

  AppliedRules plus(AppliedRule rule) {
    if (first == null) {
      return new AppliedRules(rule, NO_MORE);
    }
    AppliedRule[] more = Arrays.copyOf(rest, rest.length + 1);
    more[rest.length] = rule;
    return new AppliedRules(first, more);
  }

  AppliedRules from(int index) {
    return index == 0 ? this : copyOf(subList(index, size()));
  }

  AppliedRules upTo(int index) {
    return copyOf(subList(0, index));
  }

  /** Allocates nothing where all pass the test, or none. */
  AppliedRules where(Predicate<AppliedRule> test) {
    int passing = 0;
    for (int i = 0; i < size(); i++) {
      passing += test.test(get(i)) ? 1 : 0;
    }
    return passing == size() ? this : passing == 0 ? NONE : copyOf(stream().filter(test).toList());
  }

  /** Whether one of the first so many is this rule, as it is now or was before a reload. */
  boolean has(CompiledRule compiled, int amongFirst) {
    for (int i = 0; i < amongFirst; i++) {
      if (get(i).compiled.live == compiled.live) {
        return true;
      }
    }
    return false;
  }

  /** Gives back all that these rules hold and have taken. */
  void undo(Store store) {
    for (int i = 0; i < size(); i++) {
      get(i).end(CallResult.NEUTRAL);
    }
    refund(AppliedRule::addReceipts, store);
  }

  private void refund(BiFunction<AppliedRule, Charge[], Charge[]> addReceipts, Store store) {
    Charge[] receipts = AppliedRule.NO_CHARGES;
    for (int i = 0; i < size(); i++) {
      receipts = addReceipts.apply(get(i), receipts);
    }
    if (receipts.length > 0) {
      store.refund(receipts);
    }
  }

  /**
   * For the time of a wait. A waiter holds no slot, or one full bulkhead would fill the others, and
   * a breaker must not take its wait for a slow call.
   */
  void releaseForWait() {
    for (AppliedRule rule : this) {
      if (rule.held != null) {
        rule.held.releaseForWait();
      }
    }
  }

  /** Stops or restarts the breakers' clocks, since the time of an upload is not the service's. */
  void pauseBreakers(boolean isPaused) {
    for (int i = 0; i < size(); i++) {
      HeldResources held = get(i).held;
      BreakerCall breakerCall = held == null ? null : held.breakerCall;
      if (breakerCall != null) {
        breakerCall.pause(isPaused);
      }
    }
  }

  /**
   * Gives back what {@code count} has lent, where the status is known and is not one that counts.
   */
  void settleLoans(Outcome outcome, Store store) {
    if (outcome.kind() == Outcome.Kind.ANSWERED) {
      settleLoans(counts -> counts.test(outcome.status()) ? End.COUNTED : End.RETURNED, store);
    } else {
      settleLoans(counts -> End.UNKNOWN, store);
    }
  }

  private void settleLoans(Function<IntPredicate, End> end, Store store) {
    refund(
        (rule, receipts) -> {
          IntPredicate counts = rule.compiled.rule().count();
          return counts == null ? receipts : rule.addLoans(receipts, end.apply(counts));
        },
        store);
  }

  /** Leaves all that was lent charged, for a request that counts whatever its status. */
  void keepLoans(Store store) {
    settleLoans(counts -> End.COUNTED, store);
  }

  /**
   * Counts a refusal towards these rules' bans. Returns the rule that answers: one that bans the
   * client, if any does by now, or else the one that refused.
   */
  AppliedRule applyBans(AppliedRule refused, Store store) {
    AppliedRule answering = refused;
    for (int i = 0; i < size(); i++) {
      long bannedFor = get(i).bannedAfterRefusal(store);
      if (bannedFor > 0) {
        answering = get(i).refuse(Cause.BAN, Math.max(bannedFor, answering.retryIn()));
      }
    }
    return answering;
  }
}
