package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.http.Refusal.Cause;
import dev.weir.observe.Event.Kind;
import dev.weir.observe.internal.Events;
import dev.weir.observe.internal.TopClients;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Charge;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one rule has done on this node: its counts, its events and its log lines. */
public final class RuleStats {
  public final LongAdder allowed = new LongAdder();
  public final LongAdder wouldRefuse = new LongAdder();
  public final LongAdder failuresCovered = new LongAdder();
  public final LongAdder bans = new LongAdder();

  private record Refusals(LongAdder plain, LongAdder degraded) {}

  private final Map<Cause, Refusals> byCause = new EnumMap<>(Cause.class);
  private final String rule;
  private final Services services;
  private final Events events;
  private final TopClients top = new TopClients();
  private final ThrottledLog covered = new ThrottledLog(Level.ERROR);
  private final ThrottledLog shadowed = new ThrottledLog();
  private final ThrottledLog banned = new ThrottledLog(Level.INFO);

  RuleStats(String rule, Services services) {
    this.rule = rule;
    this.services = services;
    this.events = services.events;
    Stream.of(Cause.values())
        .forEach(cause -> byCause.put(cause, new Refusals(new LongAdder(), new LongAdder())));
  }

  /** The refusals for this cause, whether a fallback answered them or not. */
  public long refusals(Cause cause) {
    Refusals refusals = requireNonNull(byCause.get(cause));
    return refusals.plain.sum() + refusals.degraded.sum();
  }

  public long refused() {
    return byCause.values().stream().mapToLong(refusals -> refusals.plain.sum()).sum();
  }

  public long degraded() {
    return byCause.values().stream().mapToLong(refusals -> refusals.degraded.sum()).sum();
  }

  public List<TopClients.ClientCount> mostRefused(int howMany) {
    return top.most(howMany, now());
  }

  private long now() {
    return services.time.epoch(services.time.steady());
  }

  /**
   * {@code step} is the fallback that answered, if one did. A {@code charge} saves a clock read.
   */
  void refused(
      Cause cause,
      @Nullable String step,
      String client,
      @Nullable Charge charge,
      Supplier<String> label) {
    Refusals refusals = requireNonNull(byCause.get(cause));
    (step == null ? refusals.plain : refusals.degraded).increment();
    note(Kind.REFUSED, cause, client, charge, label);
    if (step != null && events.hasListeners()) {
      events.publish(Kind.FALLBACK, rule, label.get(), step);
    }
  }

  void wouldRefuse(Cause cause, String client, @Nullable Charge charge, Supplier<String> label) {
    wouldRefuse.increment();
    note(Kind.WOULD_REFUSE, cause, client, charge, label);
    shadowed.sampled(
        count ->
            "Weir's rule \""
                + rule
                + "\" is in shadow mode, and would have refused "
                + count
                + " so far.");
  }

  private void note(
      Kind kind, Cause cause, String client, @Nullable Charge charge, Supplier<String> label) {
    if (cause.isOfClient()) {
      top.refused(client, label, charge != null && charge.isReported() ? charge.epoch() : now());
    }
    if (events.hasListeners()) {
      events.publish(
          kind, rule, label.get(), cause.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }
  }

  /** The request is over, so who made it is no longer known. */
  void failuresCovered(String step, @Nullable Throwable thrown) {
    failuresCovered.increment();
    if (thrown != null) { // The server will not see it, and so cannot log it.
      covered.traced(
          "The application failed, and Weir's rule \"" + rule + "\" answered in its place", thrown);
    }
    events.publish(Kind.FALLBACK, rule, null, step);
  }

  public void banned(Duration length, String label) {
    bans.increment();
    events.publish(Kind.BANNED, rule, label, length.toString());
    banned.sampled(
        count ->
            "Weir's rule \"" + rule + "\" has banned " + label + " (" + count + " bans so far).");
  }
}
