package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.http.Refusal.Cause;
import dev.weir.observe.Event.Kind;
import dev.weir.observe.Events;
import dev.weir.observe.Notice;
import dev.weir.observe.TopClients;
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
public final class Tally {
  public final LongAdder allowed = new LongAdder();
  public final LongAdder refused = new LongAdder();
  public final LongAdder degraded = new LongAdder();
  public final LongAdder wouldRefuse = new LongAdder();
  public final LongAdder stoodIn = new LongAdder();
  public final LongAdder bans = new LongAdder();

  private final Map<Cause, LongAdder> byCause = new EnumMap<>(Cause.class);
  private final String rule;
  private final Services services;
  private final Events events;
  private final TopClients top = new TopClients();
  private final Notice shadowed = new Notice();
  private final Notice banned = new Notice(Level.INFO);

  Tally(String rule, Services services) {
    this.rule = rule;
    this.services = services;
    this.events = services.events;
    Stream.of(Cause.values()).forEach(cause -> byCause.put(cause, new LongAdder()));
  }

  /** The refusals for this cause, whether a fallback answered them or not. */
  public long refusals(Cause cause) {
    return requireNonNull(byCause.get(cause)).sum();
  }

  public List<TopClients.Entry> mostRefused(int howMany) {
    return top.most(howMany, services.time.steady());
  }

  /** {@code step} is the fallback that answered, if one did. */
  void refused(Cause cause, @Nullable String step, String client, Supplier<String> label) {
    (step == null ? refused : degraded).increment();
    requireNonNull(byCause.get(cause)).increment();
    note(Kind.REFUSED, cause, client, label);
    if (step != null && events.areHeard()) {
      events.tell(Kind.FALLBACK, rule, label.get(), step);
    }
  }

  void wouldRefuse(Cause cause, String client, Supplier<String> label) {
    wouldRefuse.increment();
    note(Kind.WOULD_REFUSE, cause, client, label);
    shadowed.sampled(
        count ->
            "Weir's rule \""
                + rule
                + "\" is in shadow mode, and would have refused "
                + count
                + " so far.");
  }

  private void note(Kind kind, Cause cause, String client, Supplier<String> label) {
    if (cause.isOfClient()) {
      top.refused(client, label, services.time.steady());
    }
    if (events.areHeard()) {
      events.tell(kind, rule, label.get(), cause.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }
  }

  /** The request is over, so who made it is no longer known. */
  void stoodIn(String step) {
    stoodIn.increment();
    events.tell(Kind.FALLBACK, rule, null, step);
  }

  public void banned(Duration length, String label) {
    bans.increment();
    events.tell(Kind.BANNED, rule, label, length.toString());
    banned.sampled(
        count ->
            "Weir's rule \"" + rule + "\" has banned " + label + " (" + count + " bans so far).");
  }
}
