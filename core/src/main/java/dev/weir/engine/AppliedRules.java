package dev.weir.engine;

import dev.weir.breaker.Ticket;
import dev.weir.engine.Loans.End;
import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Rule;
import dev.weir.spi.Outcome;
import dev.weir.store.Charge;
import dev.weir.store.Store;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An immutable list of demands. Most requests have one, which then needs no array. */
final class AppliedRules extends AbstractList<AppliedRule> {
  private static final AppliedRule[] NO_MORE = {};
  static final AppliedRules NONE = new AppliedRules(null, NO_MORE);

  private final @Nullable AppliedRule first;
  private final AppliedRule[] rest;

  private AppliedRules(@Nullable AppliedRule first, AppliedRule[] rest) {
    this.first = first;
    this.rest = rest;
  }

  AppliedRules plus(AppliedRule demand) {
    if (first == null) {
      return new AppliedRules(demand, NO_MORE);
    }
    AppliedRule[] more = Arrays.copyOf(rest, rest.length + 1);
    more[rest.length] = demand;
    return new AppliedRules(first, more);
  }

  AppliedRules where(Predicate<AppliedRule> test) {
    AppliedRules chosen = NONE;
    for (int i = 0; i < size(); i++) {
      chosen = test.test(get(i)) ? chosen.plus(get(i)) : chosen;
    }
    return chosen;
  }

  @Override
  public AppliedRule get(int index) {
    return index == 0 ? Objects.requireNonNull(first) : rest[index - 1];
  }

  @Override
  public int size() {
    return first == null ? 0 : 1 + rest.length;
  }

  /** Whether one of the first so many is of this rule. */
  boolean hasRule(Rule rule, int amongFirst) {
    for (int i = 0; i < amongFirst; i++) {
      if (get(i).compiled.rule().name().equals(rule.name())) {
        return true;
      }
    }
    return false;
  }

  void pauseTickets(boolean isPaused) {
    for (int i = 0; i < size(); i++) {
      HeldResources hold = get(i).hold;
      Ticket ticket = hold == null ? null : hold.ticket;
      if (ticket != null) {
        ticket.pause(isPaused);
      }
    }
  }

  /** Gives back what was lent, where the answer is known and is not one that counts. */
  void settleLoans(Outcome outcome, Store store) {
    if (outcome.kind() == Outcome.Kind.ANSWERED) {
      settleLoans(counts -> counts.test(outcome.status()) ? End.COUNTED : End.RETURNED, store);
    } else {
      settleLoans(counts -> End.UNKNOWN, store);
    }
  }

  private void settleLoans(Function<IntPredicate, End> end, Store store) {
    Charge[] receipts = AppliedRule.NOTHING;
    for (int i = 0; i < size(); i++) {
      IntPredicate counts = get(i).compiled.rule().count();
      if (counts != null) {
        receipts = get(i).addLoans(receipts, end.apply(counts));
      }
    }
    if (receipts.length > 0) {
      store.refund(receipts);
    }
  }

  /** Leaves all that was lent charged, for a request that counts whatever its status. */
  void keepLoans(Store store) {
    settleLoans(counts -> End.COUNTED, store);
  }

  /** After a refusal that stands: a ban, old or new, answers in the place of any other cause. */
  @Nullable AppliedRule punish(@Nullable AppliedRule unmet, Store store) {
    AppliedRule answering = unmet;
    for (int i = 0; answering != null && i < size(); i++) {
      long bannedFor = get(i).bannedFor(store);
      if (bannedFor > 0) {
        answering = get(i).refuse(Cause.BAN, Math.max(bannedFor, answering.retryIn()));
      }
    }
    return answering;
  }
}
