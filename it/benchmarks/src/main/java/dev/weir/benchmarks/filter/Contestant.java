package dev.weir.benchmarks.filter;

import dev.weir.Weir;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.servlet.WeirFilter;
import io.github.bucket4j.local.SynchronizationStrategy;
import jakarta.servlet.Filter;

/**
 * The filters. Weir's knows every scenario, Bucket4j's also one proxy, and the rest only the plain
 * one.
 */
enum Contestant {
  WEIR,
  BUCKET4J,
  BUCKET4J_SYNC,
  DECISION,
  DECISION_AND_CONTAINER,
  LEAST,
  HEADERS_ONLY;

  static Contestant named(String word) {
    return Axis.constant(Contestant.class, word);
  }

  Filter filter(Scenario scenario) {
    boolean isBehindProxy = scenario == Scenario.IPV4_ONE_PROXY;
    return switch (this) {
      case WEIR -> {
        Weir weir = Peers.weir(scenario.settings()).build();
        // The plan is an attribute, and the fake chain has no later place.
        yield scenario == Scenario.PLANS ? new WeirFilter(weir, "api") : new WeirFilter(weir);
      }
      case BUCKET4J ->
          new Bucket4jFilter(Quota.AMPLE, SynchronizationStrategy.LOCK_FREE, isBehindProxy);
      case BUCKET4J_SYNC ->
          new Bucket4jFilter(Quota.AMPLE, SynchronizationStrategy.SYNCHRONIZED, isBehindProxy);
      case DECISION, DECISION_AND_CONTAINER ->
          new DecisionFilter(
              Peers.weir(scenario.settings()).build().rule("api"), this == DECISION_AND_CONTAINER);
      case LEAST -> new LeastFilter(Quota.AMPLE);
      case HEADERS_ONLY -> new HeadersFilter(Quota.AMPLE);
    };
  }
}
