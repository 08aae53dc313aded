package dev.weir.cache;

import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.PathPattern;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths that a rule may apply to, generously. One without a match may be named anywhere. */
final class Reach {
  private final List<List<String>> beginnings;

  Reach(@Nullable List<CompiledCondition> match) {
    beginnings =
        match == null ? List.of() : match.stream().map(CompiledCondition::segments).toList();
  }

  boolean covers(String path) {
    List<String> segments = Stream.of(path.split("/")).filter(s -> !s.isEmpty()).toList();
    return beginnings.isEmpty() || beginnings.stream().anyMatch(start -> agree(start, segments));
  }

  /** A path that ends early may be a directory with a welcome file. */
  private static boolean agree(List<String> beginning, List<String> segments) {
    for (int i = 0; i < Math.min(beginning.size(), segments.size()); i++) {
      if (!beginning.get(i).equals(PathPattern.ANY) && !beginning.get(i).equals(segments.get(i))) {
        return false;
      }
    }
    return true;
  }
}
