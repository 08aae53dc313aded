package dev.weir.it.harness;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The tests that cannot hold on a platform, each with its reason. */
public record Gaps(Map<String, String> reasons) implements ExecutionCondition {
  public static final Gaps NONE = new Gaps(Map.of());

  /** These gaps, and the test methods of these names. */
  public Gaps and(String reason, String... tests) {
    var more = new HashMap<>(reasons);
    for (String test : tests) {
      more.put(test, reason);
    }
    return new Gaps(more);
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return context
        .getTestMethod()
        .map(Method::getName)
        .map(reasons::get)
        .map(ConditionEvaluationResult::disabled)
        .orElse(ConditionEvaluationResult.enabled("no known gap"));
  }
}
