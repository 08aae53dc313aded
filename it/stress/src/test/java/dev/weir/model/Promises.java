package dev.weir.model;

import dev.weir.Limiter;
import dev.weir.control.Usage;
import dev.weir.model.Attempt.Kind;
import dev.weir.model.Attempt.State;
import dev.weir.rule.Limit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Checks, from what callers and operators see:
 *
 * <ol>
 *   <li value="1">no more is admitted than a limit allows;
 *   <li value="2">a refusal costs nothing, and has a reason;
 *   <li value="3">the headers are true;
 *   <li value="4">every slot comes back, once;
 *   <li value="8">a change keeps the usage and applies at once.
 * </ol>
 */
final class Promises {
  /** How long a node may repeat a shared store's refusal without asking the store again. */
  private static final long REMEMBERED_MICROS = 250_000;

  private final Map<String, Account> accounts = new HashMap<>();
  private final List<Attempt> attempts = new ArrayList<>();
  private final LongSupplier clock;
  private final boolean remembersRefusals;

  Promises(LongSupplier clock, boolean remembersRefusals) {
    this.clock = clock;
    this.remembersRefusals = remembersRefusals;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  static void check(boolean holds, int promise, String what, Object... values) {
    if (!holds) {
      throw new AssertionError("promise " + promise + ": " + String.format(what, values));
    }
  }

  private Account account(RuleSpec rule, String client, int index) {
    return accounts.computeIfAbsent(
        rule.name() + " " + client + " " + index,
        key -> new Account(rule.keys().shapes().get(index)));
  }

  private static List<Usage> usage(Attempt attempt, RuleSpec rule) {
    return attempt
        .node
        .limiter(rule.name(), attempt.input.plan())
        .client(attempt.input.caller())
        .usage();
  }

  static boolean isBanned(Attempt attempt, RuleSpec rule) {
    Limiter limiter = attempt.node.limiter(rule.name(), "");
    return rule.keys().bans() && !limiter.client(attempt.input.caller()).bannedFor().isZero();
  }

  /** Whether the limits and bans, as an operator reads them, have room for the attempt now. */
  static boolean hasRoom(Attempt attempt) {
    return attempt.rules.stream()
        .filter(RuleSpec::isEnforced)
        .noneMatch(
            rule ->
                isBanned(attempt, rule)
                    || usage(attempt, rule).stream()
                        .anyMatch(u -> u.remaining() < attempt.cost(rule)));
  }

  /** What could be expected of an attempt, from the state just before it arrived. */
  record Before(
      boolean mustPass, boolean isHeldByLoans, List<RuleSpec> bannedBy, List<RuleSpec> mayBan) {}

  Before arrive(Attempt attempt) {
    List<RuleSpec> enforced = attempt.rules.stream().filter(RuleSpec::isEnforced).toList();
    List<RuleSpec> bannedBy = enforced.stream().filter(rule -> isBanned(attempt, rule)).toList();
    boolean isClear =
        !mayRemember(attempt) && enforced.stream().allMatch(rule -> hasSlots(attempt, rule));
    var before =
        new Before(
            isClear && hasRoom(attempt),
            isClear
                && bannedBy.isEmpty()
                && enforced.stream().allMatch(rule -> fitsWithoutLoans(attempt, rule)),
            bannedBy,
            enforced.stream()
                .filter(rule -> mayRemember(attempt) || mayBeOverForGood(attempt, rule))
                .toList());
    attempts.removeIf(earlier -> earlier.ended < attempt.arrived - REMEMBERED_MICROS);
    attempts.add(attempt);
    for (RuleSpec rule : attempt.rules) {
      for (int i = 0; i < rule.limits().size(); i++) {
        account(rule, attempt.client(rule), i).add(attempt, rule);
      }
      meet(attempt, rule);
    }
    return before;
  }

  /** Records a version of a rule that applied to the attempt, at its arrival or as it waited. */
  void meet(Attempt attempt, RuleSpec rule) {
    List<Limit> limits = rule.limitsOf(attempt.input.plan());
    for (int i = 0; i < limits.size(); i++) {
      account(rule, attempt.client(rule), i).meet(limits.get(i));
    }
    if (!rule.isEnforced()) {
      attempt.lifted.add(rule.name());
    }
  }

  private boolean mayRemember(Attempt attempt) {
    return remembersRefusals
        && any(
            other ->
                other.node == attempt.node
                    && other.arrived > attempt.arrived - REMEMBERED_MICROS
                    && (other.hasWaited || !other.isAdmitted()));
  }

  private boolean any(Predicate<Attempt> test) {
    return attempts.stream().anyMatch(test);
  }

  private long holders(RuleSpec rule, Predicate<Attempt> test) {
    return attempts.stream()
        .filter(a -> a.input.kind() != Kind.ACQUIRE && a.rule(rule.name()) != null && test.test(a))
        .count();
  }

  private static boolean isOpen(Attempt attempt) {
    return attempt.state == State.DECIDING || attempt.state == State.IN_FLIGHT;
  }

  private static boolean runsEnforced(Attempt attempt, RuleSpec rule) {
    return attempt.state == State.IN_FLIGHT && attempt.rule(rule.name()).isEnforced();
  }

  private boolean hasSlots(Attempt attempt, RuleSpec rule) {
    long onNode = holders(rule, a -> isOpen(a) && a.node == attempt.node);
    long ofClient = holders(rule, a -> isOpen(a) && a.client(rule).equals(attempt.client(rule)));
    return attempt.input.kind() == Kind.ACQUIRE
        || ((rule.concurrency() == 0 || onNode < rule.concurrency())
            && (rule.perClient() == 0 || ofClient < rule.perClient()));
  }

  private boolean fitsWithoutLoans(Attempt attempt, RuleSpec rule) {
    List<Usage> usage = usage(attempt, rule);
    for (int i = 0; i < usage.size(); i++) {
      long onLoan = account(rule, attempt.client(rule), i).onLoan(attempt.arrived);
      long kept = Math.max(0, usage.get(i).used() - onLoan);
      if (kept + attempt.cost(rule) > usage.get(i).limit().capacity()) {
        return false;
      }
    }
    return true;
  }

  /** Whether the permits that are known to count may leave no room. Only then is a ban right. */
  private boolean mayBeOverForGood(Attempt attempt, RuleSpec rule) {
    List<Limit> limits = rule.limitsOf(attempt.input.plan());
    for (int i = 0; i < limits.size(); i++) {
      Account account = account(rule, attempt.client(rule), i);
      long now = attempt.arrived;
      long counted = account.most(limits.get(i), now, e -> !account.isUnconfirmed(e, now));
      if (counted + attempt.cost(rule) > limits.get(i).capacity()) {
        return true;
      }
    }
    return false;
  }

  /** For an attempt that has been decided without a wait, before anything else has happened. */
  void decidedAtOnce(Attempt attempt, Before before) {
    boolean isRefused = attempt.state == State.REFUSED;
    check(!isRefused || !before.mustPass, 2, "refused, though there was room");
    check(!attempt.isAdmitted() || before.bannedBy.isEmpty(), 1, "admitted during a ban");
    for (RuleSpec rule : attempt.rules) {
      boolean isFree = before.bannedBy.contains(rule) || before.mayBan.contains(rule);
      check(
          !rule.isEnforced() || isFree || !isBanned(attempt, rule),
          2,
          "banned by %s without cause",
          rule.name());
    }
    if (attempt.input.kind() != Kind.REQUEST) {
      return;
    }
    if (isRefused && attempt.status == 429 && before.isHeldByLoans) {
      check(Long.valueOf(1).equals(attempt.retryAfter), 3, "only loans held it back");
    }
    boolean isAsItWas =
        attempt.state == State.IN_FLIGHT || attempt.rules.stream().noneMatch(attempt::borrows);
    if (attempt.isAdmitted()
        && isAsItWas
        && !any(a -> a.hasWaited && a.decided >= attempt.arrived)) {
      Long fewest =
          attempt.rules.stream()
              .filter(RuleSpec::isEnforced)
              .flatMap(rule -> usage(attempt, rule).stream())
              .map(Usage::remaining)
              .min(Long::compare)
              .orElse(null);
      check(
          Objects.equals(fewest, attempt.remaining),
          3,
          "Remaining is %s, and not %s",
          attempt.remaining,
          fewest);
    }
  }

  void admitted(Attempt attempt) {
    for (RuleSpec rule : attempt.rules) {
      if (attempt.lifted.contains(rule.name())) {
        continue;
      }
      List<Limit> limits = rule.limitsOf(attempt.input.plan());
      for (int i = 0; i < limits.size(); i++) {
        String excess =
            account(rule, attempt.client(rule), i)
                .excess(attempt, limits.get(i), clock.getAsLong());
        check(
            excess == null,
            1,
            "%s: under %s of rule %s, %s",
            attempt,
            limits.get(i),
            rule.name(),
            excess);
      }
      if (!attempt.hasWaited && attempt.input.kind() != Kind.ACQUIRE) {
        Predicate<Attempt> other = a -> a != attempt && runsEnforced(a, rule) && !a.hasWaited;
        long onNode = holders(rule, other.and(a -> a.node == attempt.node));
        long ofClient = holders(rule, other.and(a -> a.client(rule).equals(attempt.client(rule))));
        check(rule.concurrency() == 0 || onNode < rule.concurrency(), 1, "over concurrency");
        check(
            rule.perClient() == 0 || ofClient < rule.perClient(), 1, "over concurrency-per-client");
      }
    }
  }

  /** The slots of all rules on a node. */
  void checkSlots(Node node) {
    for (RuleSpec rule : node.rules()) {
      long held = node.limiter(rule.name(), "").inFlight();
      long least = holders(rule, a -> a.node == node && runsEnforced(a, rule));
      long most = holders(rule, a -> a.node == node && a.state == State.IN_FLIGHT);
      check(
          rule.concurrency() == 0 || (held >= least && held <= most),
          4,
          "%s has %d slots of %s in use, for %d to %d",
          node,
          held,
          rule.name(),
          least,
          most);
    }
  }

  /** One caller's usage of all rules, as a node reports it. */
  void checkUsage(Node node, String caller, String plan) {
    long now = clock.getAsLong();
    for (RuleSpec rule : node.rules()) {
      List<Usage> usage = node.limiter(rule.name(), plan).client(caller).usage();
      for (int i = 0; i < usage.size(); i++) {
        Limit limit = rule.limitsOf(plan).get(i);
        Usage seen = usage.get(i);
        check(
            seen.limit().toString().equals(limit.toString()),
            8,
            "%s goes by %s, and not %s",
            node,
            seen.limit(),
            limit);
        Account account = account(rule, rule.keys().client(caller), i);
        long least = account.least(limit, now);
        long most = account.most(limit, now, entry -> true);
        String whose = caller + " under " + limit + " of " + rule.name() + " on " + node;
        check(
            seen.used() >= least, 8, "%s has used %d, and is shown %d", whose, least, seen.used());
        check(
            seen.used() <= most, 2, "%s has used %d, and is charged %d", whose, most, seen.used());
      }
    }
  }
}
