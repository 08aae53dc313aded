package dev.weir.rule.internal;

import dev.weir.address.Proxies;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.OnStoreFailure;
import dev.weir.spi.FrontEnd;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The parsed settings that the engine runs on.
 *
 * @param decidedAt for each rule that belongs to one front end, the name of that front end
 * @param pinned the rules that a front end names in its {@code decides}
 * @param queueShare the waiters of a rule that has a {@code wait} and no {@code queue}
 * @param cacheSize the bytes of all cached responses
 * @param cacheEntrySize the bytes of the largest body that is cached
 */
public record Settings(
    List<RuleDefinition> rules,
    Map<String, String> decidedAt,
    Set<String> pinned,
    List<CompiledCondition> exempt,
    Proxies proxies,
    Set<HeaderStyle> headers,
    ZoneId zone,
    OnStoreFailure onStoreFailure,
    int maxWaiting,
    int queueShare,
    long cacheSize,
    int cacheEntrySize) {

  /** The name of the JAX-RS provider among the front ends. */
  public static final String PROVIDER = FrontEnd.PROVIDER;

  /** Whether a rule needs to know who the caller is, for itself or for {@code exempt}. */
  public boolean readsCaller(RuleDefinition rule) {
    // Behind the sign-in, a rule that guards a login could no longer keep guesses from it.
    return rule.readsIdentity()
        || (!rule.guardsLogin() && exempt.stream().anyMatch(CompiledCondition::readsIdentity));
  }

  /** Whether a filter leaves a rule to a place behind the application's own filters. */
  public boolean isPostponedAtFilter(RuleDefinition rule) {
    return !pinned.contains(rule.name()) && (readsCaller(rule) || rule.readsTemplate());
  }
}
