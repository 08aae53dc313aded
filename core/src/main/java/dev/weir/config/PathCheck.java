package dev.weir.config;

import static java.util.stream.Collectors.joining;

import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.PathSet;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.Mapping;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that requests for a rule's paths come to a front end that decides the rule. */
record PathCheck(Application application, Routes routes, Findings findings) {
  private static final String PATH_START = "(?<![^\\s,])";
  private static final List<PathSet> PROTECTED =
      List.of(PathSet.ofMapping("/WEB-INF/*"), PathSet.ofMapping("/META-INF/*"));

  void check(RuleDefinition rule, boolean mayBeNamed) {
    List<CompiledCondition> match = Routes.match(rule);
    Map<String, List<Mapping>> frontEnds = routes.frontEnds(rule);
    List<Mapping> mappings = frontEnds.values().stream().flatMap(List::stream).toList();
    boolean isMeant =
        (mayBeNamed && routes.hasProvider(rule))
            || !application.hasSureMappings()
            || match.stream().anyMatch(condition -> isReached(condition, mappings));
    for (int i = 0; i < match.size(); i++) {
      CompiledCondition condition = match.get(i);
      String which = match.size() == 1 ? "" : "condition " + (i + 1) + ": ";
      if (application.login().equals("FORM")
          && PathSet.of(condition).last().equals("j_security_check")) {
        throw findings.mistake(
            rule,
            "match",
            which
                + "the container answers j_security_check before any filter runs. Post the form to"
                + " a servlet that calls request.login and match that, or use the container's"
                + " lock-out");
      }
      if (!isReached(condition, mappings)) {
        SettingException mistake = unreached(rule, which, condition, frontEnds);
        boolean mayBeDelegated =
            !routes.filters(rule).isEmpty()
                && !routes.settings().decidedAt().containsKey(rule.name())
                && isReached(condition, application.otherFilters());
        if (!isMeant && !mayBeDelegated) {
          throw mistake;
        }
        findings.warn(mistake);
      } else if (routes.isLifted(PathSet.of(condition), rule)) {
        String reason = "it never applies, as except, exempt or the console has all of its paths";
        findings.warn(
            findings.mistake(rule, "match", which + reason + ". Narrow that, or remove this"));
      }
    }
  }

  private boolean isReached(CompiledCondition condition, List<Mapping> mappings) {
    PathSet paths = PathSet.of(condition);
    boolean needsForward = isProtected(paths);
    for (Mapping mapping : mappings) {
      PathSet mapped = PathSet.ofMapping(mapping.pattern());
      boolean overlaps =
          mapped.overlaps(paths)
              || (mapped.isOfFiles() && mapped.overlaps(paths.files()) && isDirectory(condition));
      if (overlaps && (mapping.seesForwards() || !needsForward)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isProtected(PathSet paths) {
    return PROTECTED.stream().anyMatch(directory -> directory.covers(paths));
  }

  /** A request for a directory comes to the filters of its welcome file. */
  private boolean isDirectory(CompiledCondition condition) {
    return PathSet.isDirectory(condition)
        || routes.configuration().resources().exists("/" + String.join("/", condition.segments()));
  }

  private SettingException unreached(
      RuleDefinition rule,
      String which,
      CompiledCondition condition,
      Map<String, List<Mapping>> frontEnds) {
    if (isProtected(PathSet.of(condition))) {
      return findings.mistake(
          rule,
          "match",
          which
              + "the container refuses requests for WEB-INF and META-INF before any filter runs."
              + " Match the path that clients ask for, or give the filter's mapping"
              + " <dispatcher>FORWARD</dispatcher> beside REQUEST");
    }
    String places =
        frontEnds.entrySet().stream()
            .map(each -> describe(each.getKey(), each.getValue()))
            .collect(joining(" and "));
    String reason =
        which
            + "no request for these paths comes to Weir, as "
            + places
            + ". Correct the path, or map a WeirFilter to it; write match: none for a rule that"
            + " only annotations or Java code use";
    if (hasContextPath(condition)) {
      return findings.mistake(rule, "match", reason, this::withoutContextPath);
    }
    List<Mapping> rest = application.providerMappings();
    String prefix = rest.get(0).pattern();
    return routes.filters(rule).isEmpty()
            && rest.size() == 1
            && prefix.endsWith("/*")
            && which.isEmpty()
        ? findings.mistake(rule, "match", reason, text -> withPrefix(text, prefix.replace("*", "")))
        : findings.mistake(rule, "match", reason);
  }

  private static String describe(String frontEnd, List<Mapping> mappings) {
    String name =
        frontEnd.equals(Settings.PROVIDER)
            ? "the JAX-RS application"
            : "the filter \"" + frontEnd + '"';
    return mappings.isEmpty()
        ? name + " has no mapping for requests"
        : name + " is mapped to " + mappings.stream().map(Mapping::pattern).collect(joining(", "));
  }

  void warnOfContextPath(
      @Nullable RuleDefinition rule, String key, List<CompiledCondition> conditions) {
    if (conditions.stream().anyMatch(this::hasContextPath)) {
      String reason =
          "paths are within the application, so leave its context path %s out, unless you mean %1$s%1$s"
              .formatted(application.contextPath());
      findings.warn(findings.mistake(rule, key, reason, this::withoutContextPath));
    }
  }

  private boolean hasContextPath(CompiledCondition condition) {
    return !application.contextPath().isEmpty()
        && PathSet.ofMapping(application.contextPath() + "/*").covers(PathSet.of(condition));
  }

  private String withoutContextPath(String text) {
    String prefix = PATH_START + Pattern.quote(application.contextPath());
    return text.replaceAll(prefix + "(/|(?![^\\s,]))", "/");
  }

  private static String withPrefix(String text, String prefix) {
    return text.replaceAll(PATH_START + "/", Matcher.quoteReplacement(prefix));
  }
}
