package dev.weir.cache;

import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.PathPattern;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths that a rule may apply to, erring towards too many. A rule without {@code match} may be
 * named by any endpoint, and so covers all.
 */
final class RulePaths {
  private final List<List<String>> prefixes;

  RulePaths(@Nullable List<CompiledCondition> match) {
    prefixes = match == null ? List.of() : match.stream().map(CompiledCondition::segments).toList();
  }

  boolean covers(String path) {
    List<String> segments = Stream.of(path.split("/")).filter(s -> !s.isEmpty()).toList();
    return prefixes.isEmpty() || prefixes.stream().anyMatch(start -> overlap(start, segments));
  }

  /** A path that ends early may be a directory with a welcome file. */
  private static boolean overlap(List<String> prefix, List<String> segments) {
    for (int i = 0; i < Math.min(prefix.size(), segments.size()); i++) {
      if (!prefix.get(i).equals(PathPattern.ANY) && !prefix.get(i).equals(segments.get(i))) {
        return false;
      }
    }
    return true;
  }
}
