package dev.weir.control;

import dev.weir.breaker.Breaker;
import dev.weir.engine.LiveRule;
import dev.weir.http.Refusal;
import dev.weir.rule.Limit;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.Plans;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A live view of one rule, with its overrides. Counts are this node's, since its start. Each
 * request, call or message counts as one of {@link #allowed}, {@link #refused}, {@link #degraded}
 * and {@link #wouldRefuse}, unless another rule refuses it.
 */
public final class RuleStatus {
  /** A client, and how often it was refused at least. */
  public record Refused(Client client, long times) {}

  private final LiveRule rule;

  RuleStatus(LiveRule rule) {
    this.rule = rule;
  }

  public String name() {
    return rule.compiled().rule().name();
  }

  public Mode mode() {
    return rule.compiled().rule().mode();
  }

  /** The kinds of source that it counts by, as {@code ip} and {@code form}. */
  public List<String> by() {
    return rule.compiled().rule().by().stream().map(CompiledSource::kind).toList();
  }

  /** The limits of a client without a plan. */
  public List<Limit> limits() {
    return rule.compiled().rule().limits();
  }

  /** The limits of WebSocket messages. */
  public List<Limit> messages() {
    return rule.compiled().rule().messages();
  }

  /** Each plan's limits; none for an unlimited one. */
  public Map<String, List<Limit>> plans() {
    Plans plans = rule.compiled().rule().plans();
    return plans == null ? Map.of() : plans.limits();
  }

  /** Whether the rule has {@code ban}. */
  public boolean canBan() {
    return rule.compiled().bans() != null;
  }

  /** The requests that passed. */
  public long allowed() {
    return rule.stats().allowed.sum();
  }

  /** The requests that got the plain refusal. */
  public long refused() {
    return rule.stats().refused();
  }

  /** The requests that were refused, and got a fallback's answer. */
  public long degraded() {
    return rule.stats().degraded();
  }

  /** The requests that passed only because the rule was in shadow mode. */
  public long wouldRefuse() {
    return rule.stats().wouldRefuse.sum();
  }

  /** Of the refused and the degraded, those with this cause. */
  public long refusals(Refusal.Cause cause) {
    return rule.stats().refusals(cause);
  }

  /** Of the allowed, those that the application failed and a fallback answered. */
  public long failuresCovered() {
    return rule.stats().failuresCovered.sum();
  }

  /** The bans that began on this node. */
  public long bans() {
    return rule.stats().bans.sum();
  }

  /** Its {@code concurrency}, or what {@code auto} has found; 0 if it has none. */
  public int slots() {
    return rule.compiled().slots();
  }

  /** The requests that hold a slot now. */
  public int inFlight() {
    return rule.compiled().inFlight();
  }

  /** The requests in its queue now. */
  public int waiting() {
    return rule.compiled().waiting();
  }

  /**
   * {@code closed}, {@code open} or {@code half-open}, if it has a breaker. One that is open only
   * for some clients is closed, unless all calls come from the one address that it is open for.
   */
  public Optional<String> breaker() {
    return Optional.ofNullable(rule.compiled().breaker()).map(Breaker::state);
  }

  /** The number of clients that its breaker is open for because of their own failures. */
  public int breakerClients() {
    Breaker breaker = rule.compiled().breaker();
    return breaker == null ? 0 : breaker.openForClients();
  }

  /** Of the clients that got a 429 here within the last hour, or would have, the most refused. */
  public List<Refused> mostRefused(int howMany) {
    return rule.stats().mostRefused(howMany).stream()
        .map(top -> new Refused(new Client(rule, null, top.client(), top.label()), top.count()))
        .toList();
  }
}
