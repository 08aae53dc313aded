package dev.weir.metrics.internal;

import dev.weir.control.Control;
import dev.weir.control.RuleStatus;
import dev.weir.http.Refusal.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;

/** The table of meters. They go by rule and never by client, so their number is bounded. */
public final class Meters {
  /** A meter, under its name in Micrometer. */
  public enum Metric {
    REQUESTS(true, "weir.requests", "Requests, calls and messages that a rule decided"),
    REFUSALS(true, "weir.refusals", "The refused and the degraded, by cause"),
    BANS(true, "weir.bans", "Bans that began on this node"),
    COVERED(true, "weir.failures.covered", "Failures of the application that a fallback answered"),
    SLOTS(false, "weir.slots.limit", "A rule's concurrency"),
    SLOTS_USED(false, "weir.slots.used", "Requests and calls that hold a slot"),
    WAITING(false, "weir.waiting", "Requests and calls in a rule's queue"),
    BREAKER(false, "weir.breaker.state", "1 for the state that a breaker is in"),
    BREAKER_CLIENTS(
        false, "weir.breaker.clients", "Clients that a breaker is open for by their own failures"),
    STORE_UP(false, "weir.store.up", "0 while the shared store is in an outage"),
    RELOAD_FAILURES(true, "weir.reload.failures", "Edits of the rules file that were refused"),
    RELOAD_FAILING(false, "weir.reload.failing", "1 while the rules file is not the one in force"),
    OVERRIDES(false, "weir.overrides", "Overrides in force"),
    MASTER_SWITCH(false, "weir.master.switch", "1 while the master switch degrades every rule");

    public final boolean isCounter;
    public final String id;
    public final String help;

    Metric(boolean isCounter, String id, String help) {
      this.isCounter = isCounter;
      this.id = id;
      this.help = help;
    }

    private Series of(LongSupplier value, String... tags) {
      return new Series(this, List.of(tags), value);
    }
  }

  /** One live value of a meter. In {@code tags}, keys and values alternate. */
  public record Series(Metric metric, List<String> tags, LongSupplier value) {
    public long read() {
      return value.getAsLong();
    }
  }

  private Meters() {}

  /** The series of the rules that there are now. */
  public static List<Series> of(Control control) {
    List<Series> all = new ArrayList<>();
    all.add(Metric.STORE_UP.of(() -> bit(!control.isStoreDown())));
    all.add(Metric.RELOAD_FAILURES.of(control::failedReloads));
    all.add(Metric.RELOAD_FAILING.of(() -> bit(control.reloadProblem().isPresent())));
    all.add(Metric.OVERRIDES.of(() -> control.overrides().size()));
    all.add(Metric.MASTER_SWITCH.of(() -> bit(control.isMasterSwitchOn())));
    control.rules().forEach(rule -> add(rule, all));
    return all;
  }

  private static void add(RuleStatus rule, List<Series> all) {
    String name = rule.name();
    all.add(Metric.REQUESTS.of(rule::allowed, "outcome", "allowed", "rule", name));
    all.add(Metric.REQUESTS.of(rule::refused, "outcome", "refused", "rule", name));
    all.add(Metric.REQUESTS.of(rule::degraded, "outcome", "degraded", "rule", name));
    all.add(Metric.REQUESTS.of(rule::wouldRefuse, "outcome", "would-refuse", "rule", name));
    for (Cause cause : Cause.values()) {
      String word = cause.name().toLowerCase(Locale.ROOT).replace('_', '-');
      all.add(Metric.REFUSALS.of(() -> rule.refusals(cause), "cause", word, "rule", name));
    }
    all.add(Metric.COVERED.of(rule::failuresCovered, "rule", name));
    all.add(Metric.WAITING.of(rule::waiting, "rule", name));
    if (rule.canBan()) {
      all.add(Metric.BANS.of(rule::bans, "rule", name));
    }
    if (rule.slots() > 0) {
      all.add(Metric.SLOTS.of(rule::slots, "rule", name));
      all.add(Metric.SLOTS_USED.of(rule::inFlight, "rule", name));
    }
    if (rule.breaker().isPresent()) {
      all.add(Metric.BREAKER_CLIENTS.of(rule::breakerClients, "rule", name));
      for (String state : List.of("closed", "open", "half-open")) {
        LongSupplier value = () -> bit(rule.breaker().filter(state::equals).isPresent());
        all.add(Metric.BREAKER.of(value, "rule", name, "state", state));
      }
    }
  }

  private static long bit(boolean value) {
    return value ? 1 : 0;
  }
}
