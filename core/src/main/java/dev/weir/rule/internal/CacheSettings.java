package dev.weir.rule.internal;

import dev.weir.http.DegradationResponder;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cache keys of a rule whose fallback has a cache.
 *
 * @param hasOwn whether it has the step {@code cache}
 * @param hasShared whether it has the step {@code shared-cache}
 */
public record CacheSettings(
    boolean hasOwn, boolean hasShared, Duration maxStale, CacheIgnore ignored) {

  /** Null where no step is a cache. */
  public static @Nullable CacheSettings of(
      List<DegradationResponder> steps, @Nullable Duration maxStale, CacheIgnore ignored) {
    boolean hasOwn = steps.contains(BuiltInStep.CACHE);
    boolean hasShared = steps.contains(BuiltInStep.SHARED_CACHE);
    Duration oldest = Objects.requireNonNullElse(maxStale, Duration.ofMinutes(10));
    return hasOwn || hasShared ? new CacheSettings(hasOwn, hasShared, oldest, ignored) : null;
  }
}
