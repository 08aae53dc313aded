package dev.weir.rule;

import dev.weir.rule.internal.Plans;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a {@code path:NAME} whose variable none of the rule's patterns has. */
final class PathVariables {
  private PathVariables() {}

  /** The key that reads such a variable, if one does. */
  static @Nullable String keyWithUndeclared(Rule rule) {
    List<Condition> match = rule.match();
    if (match == null || match.isEmpty()) {
      return null;
    }
    if (lacksAny(match, variables(rule.by().stream()))) {
      return "by";
    }
    if (lacksAny(match, variables(Stream.ofNullable(rule.plans()).map(Plans::source)))) {
      return "plan";
    }
    if (lacksAny(match, rule.except().stream().flatMap(Condition::undeclaredVariables))) {
      return "except";
    }
    return lacksAny(List.of(), match.stream().flatMap(Condition::undeclaredVariables))
        ? "match"
        : null;
  }

  private static Stream<String> variables(Stream<@Nullable Source> sources) {
    return sources.flatMap(source -> Stream.ofNullable(source == null ? null : source.variable()));
  }

  private static boolean lacksAny(List<Condition> paths, Stream<String> variables) {
    return variables.anyMatch(
        variable -> paths.stream().noneMatch(path -> path.declares(variable)));
  }
}
