package dev.weir.rule.internal;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a {@code path:NAME} whose variable none of the rule's patterns has. */
final class PathVariables {
  private PathVariables() {}

  /** The key that reads such a variable, if one does. */
  static @Nullable String keyWithUndeclared(RuleDefinition rule) {
    List<CompiledCondition> match = rule.match();
    if (match == null || match.isEmpty()) {
      return null;
    }
    if (lacksAny(match, variables(rule.by().stream()))) {
      return "by";
    }
    if (lacksAny(match, variables(Stream.ofNullable(rule.plans()).map(Plans::source)))) {
      return "plan";
    }
    if (lacksAny(match, rule.except().stream().flatMap(CompiledCondition::undeclaredVariables))) {
      return "except";
    }
    return lacksAny(List.of(), match.stream().flatMap(CompiledCondition::undeclaredVariables))
        ? "match"
        : null;
  }

  private static Stream<String> variables(Stream<@Nullable CompiledSource> sources) {
    return sources.flatMap(source -> Stream.ofNullable(source == null ? null : source.variable()));
  }

  private static boolean lacksAny(List<CompiledCondition> paths, Stream<String> variables) {
    return variables.anyMatch(
        variable -> paths.stream().noneMatch(path -> path.declares(variable)));
  }
}
