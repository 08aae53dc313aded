package dev.weir.rule;

import java.time.Duration;
import java.util.List;

/**
 * Internal: what a rule with a cache among its steps keeps.
 *
 * @param hasOwn whether it has the step {@code cache}
 * @param hasShared whether it has the step {@code shared-cache}
 * @param ignored the query parameters that are left out of a URL; a final {@code *} is any rest
 */
public record CacheSettings(
    boolean hasOwn, boolean hasShared, Duration maxStale, List<String> ignored) {}
