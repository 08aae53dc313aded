package dev.weir.rule.internal;

import dev.weir.rule.Condition;
import dev.weir.rule.Limit;
import dev.weir.rule.Source;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule's other limits, and how a request's are chosen.
 *
 * @param source null where roles choose, or only Java callers do
 * @param limits by plan, in the order given; none means unlimited
 */
public record Plans(@Nullable Source source, boolean isByRole, Map<String, List<Limit>> limits) {
  /** The request's plan, if it has one. Throws whatever the application's own source throws. */
  public @Nullable String of(Caller caller, Condition matched) {
    if (isByRole) {
      for (String role : limits.keySet()) {
        if (caller.request().hasRole(role)) {
          return role;
        }
      }
    }
    return source == null ? null : source.readOrThrow(caller, matched);
  }

  public boolean readsIdentity() {
    return isByRole || (source != null && source.readsIdentity());
  }
}
