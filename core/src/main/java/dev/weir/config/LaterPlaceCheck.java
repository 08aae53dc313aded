package dev.weir.config;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.weir.rule.internal.PathSet;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.FrontEnd.ChainLink;
import dev.weir.spi.FrontEnd.ChainLink.Kind;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a rule which a filter postpones will be decided. It follows the rule's requests down
 * the chain from that filter: they must come to {@code LastFilter} or to the JAX-RS provider before
 * anything else answers them.
 */
record LaterPlaceCheck(List<ChainLink> chain, Routes routes, Findings findings) {
  private static final Pattern READS_CALLER = Pattern.compile("\\b(user|role|attribute|class)\\b");
  private static final String MISSING =
      "the rule \"%1$s\" is decided once it is known who the caller is, behind the application's"
          + " filters, and %3$s. Register dev.weir.servlet.LastFilter %4$s, on /*, async-supported"
          + " and for REQUEST, FORWARD and ASYNC%5$s. Or, if the caller is known at the filter"
          + " \"%2$s\" already, give that the init-param decides = %1$s";
  private static final String TOO_EARLY =
      "the rule \"%s\" reads who the caller is, but LastFilter, which decides it, runs before the"
          + " sign-in filter \"%s\". Map LastFilter behind that, or in Spring Boot give it a higher"
          + " order";

  void check(RuleDefinition rule) {
    if (chain.isEmpty() || !routes.settings().isPostponedAtFilter(rule)) {
      return;
    }
    for (String filter : routes.filters(rule)) {
      Routes.match(rule).forEach(condition -> check(rule, filter, PathSet.of(condition)));
    }
  }

  private void check(RuleDefinition rule, String filter, PathSet paths) {
    boolean isInChain = false;
    for (int i = 0; i < chain.size(); i++) {
      ChainLink link = chain.get(i);
      if (link.kind() == Kind.WEIR_FILTER && link.name().equals(filter)) {
        isInChain = true;
        follow(rule, filter, paths, PathSet.ofMapping(link.pattern()), i + 1);
      }
    }
    if (!isInChain) {
      // A filter that a framework calls in its own way may be anywhere, and see any path.
      follow(rule, filter, paths, paths, 0);
    }
  }

  private void follow(
      RuleDefinition rule, String filter, PathSet paths, PathSet mapped, int start) {
    if (!mapped.overlaps(paths) || routes.isLifted(paths, rule)) {
      return;
    }
    for (int i = start; i < chain.size(); i++) {
      ChainLink link = chain.get(i);
      PathSet linked = PathSet.ofMapping(link.pattern());
      if (link.kind() == Kind.WEIR_FILTER
          || link.kind() == Kind.SIGN_IN_FILTER
          || !linked.overlaps(paths)
          || !linked.overlaps(mapped)
          || routes.isLifted(linked, rule)) {
        continue;
      }
      if (!decides(link)) {
        throw missing(rule, filter, link);
      }
      if (link.kind() == Kind.LAST_FILTER) {
        checkNoSignInFollows(rule, paths, i);
      }
      if (linked.covers(paths) || linked.covers(mapped)) {
        return;
      }
    }
    throw missing(rule, filter, null);
  }

  private void checkNoSignInFollows(RuleDefinition rule, PathSet paths, int lastFilter) {
    for (ChainLink link : chain.subList(lastFilter, chain.size())) {
      if (link.kind() == Kind.SIGN_IN_FILTER && PathSet.ofMapping(link.pattern()).overlaps(paths)) {
        throw findings.mistake(
            rule, keyThatReadsCaller(rule), TOO_EARLY.formatted(rule.name(), link.name()));
      }
    }
  }

  private boolean decides(ChainLink link) {
    return link.kind() == Kind.LAST_FILTER
        || (routes.hasProvider()
            && (link.kind() == Kind.REST_FILTER || link.kind() == Kind.REST_SERVLET));
  }

  private SettingException missing(RuleDefinition rule, String filter, @Nullable ChainLink link) {
    return findings.mistake(rule, keyThatReadsCaller(rule), advice(rule.name(), filter, link));
  }

  /** For a rule that only {@code exempt} postpones, any key that gives the rule's line. */
  private String keyThatReadsCaller(RuleDefinition rule) {
    return Stream.of("by", "except", "match", "plan", "cost", "plans", "limit", "concurrency")
        .filter(key -> findings.find(rule, key) != null)
        .min(
            comparing(
                key ->
                    !READS_CALLER.matcher(requireNonNull(findings.find(rule, key)).shown()).find()))
        .orElse("by");
  }

  private static String advice(String rule, String filter, @Nullable ChainLink answering) {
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
