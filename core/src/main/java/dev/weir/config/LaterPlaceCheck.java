package dev.weir.config;

import dev.weir.rule.internal.PathSet;
import dev.weir.spi.FrontEnd.ChainLink;
import dev.weir.spi.FrontEnd.ChainLink.Kind;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a rule which a filter postpones will be decided. It follows the rule's requests down
 * the chain from that filter: they must come to {@code LastFilter} or to the JAX-RS provider before
 * anything else answers them.
 *
 * @param isLifted whether the rule never applies on these paths
 */
record LaterPlaceCheck(List<ChainLink> chain, boolean hasProvider, Predicate<PathSet> isLifted) {
  private static final String MISSING =
      "the rule \"%1$s\" is decided once it is known who the caller is, behind the application's"
          + " filters, and %3$s. Register dev.weir.servlet.LastFilter %4$s, on /*, async-supported"
          + " and for REQUEST, FORWARD and ASYNC%5$s. Or, if the caller is known at the filter"
          + " \"%2$s\" already, give that the init-param decides = %1$s";

  /** What to add, or null if nothing is missing. */
  @Nullable String advice(String rule, String filter, PathSet paths) {
    boolean isInChain = false;
    for (int i = 0; i < chain.size(); i++) {
      ChainLink link = chain.get(i);
      if (link.kind() == Kind.WEIR_FILTER && link.name().equals(filter)) {
        isInChain = true;
        String advice = follow(rule, filter, paths, PathSet.ofMapping(link.pattern()), i + 1);
        if (advice != null) {
          return advice;
        }
      }
    }
    // A filter that a framework calls in its own way may be anywhere, and see any path.
    return isInChain || chain.isEmpty() ? null : follow(rule, filter, paths, paths, 0);
  }

  private @Nullable String follow(
      String rule, String filter, PathSet paths, PathSet mapped, int start) {
    if (!mapped.overlaps(paths) || isLifted.test(paths)) {
      return null;
    }
    for (ChainLink link : chain.subList(start, chain.size())) {
      PathSet linked = PathSet.ofMapping(link.pattern());
      if (link.kind() == Kind.WEIR_FILTER
          || !linked.overlaps(paths)
          || !linked.overlaps(mapped)
          || isLifted.test(linked)) {
        continue;
      }
      if (!decides(link)) {
        return missing(rule, filter, link);
      }
      if (linked.covers(paths) || linked.covers(mapped)) {
        return null;
      }
    }
    return missing(rule, filter, null);
  }

  private boolean decides(ChainLink link) {
    return link.kind() == Kind.LAST_FILTER
        || (hasProvider && (link.kind() == Kind.REST_FILTER || link.kind() == Kind.REST_SERVLET));
  }

  private static String missing(String rule, String filter, @Nullable ChainLink answering) {
    if (answering == null
        || answering.kind() == Kind.SERVLET
        || answering.kind() == Kind.REST_SERVLET) {
      String inBoot = " (in Spring Boot, as a bean)";
      return MISSING.formatted(rule, filter, "Weir has no filter there", "behind them all", inBoot);
    }
    String name = "the filter \"" + answering.name() + '"';
    return MISSING.formatted(
        rule,
        filter,
        name + " answers before Weir's filter there",
        "between the sign-in and " + name,
        answering.kind() == Kind.REST_FILTER ? ", or add weir-jaxrs-provider" : "");
  }
}
