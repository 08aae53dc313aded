package dev.weir.rule.internal;

import dev.weir.rule.Limit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule's plans, each with its own limits, and how a request's plan is found.
 *
 * @param source names the plan; null where a role does, or where only Java callers give one
 * @param limits by plan, in the order given; none means unlimited
 */
public record Plans(
    @Nullable CompiledSource source, boolean isByRole, Map<String, List<Limit>> limits) {
  /** The request's plan, if it has one. Throws whatever the application's own source throws. */
  public @Nullable String of(Caller caller, CompiledCondition matched) {
    if (isByRole) {
      for (String role : limits.keySet()) {
        if (caller.request().hasRole(role)) {
          return role;
        }
      }
    }
    return source == null ? null : source.readOrThrow(caller, matched);
  }
}
