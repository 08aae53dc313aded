package dev.weir.config;

import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.PathSet;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.Mapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Tells which front ends may decide a rule, and on which paths. */
record Routes(Application application, Configuration configuration, Settings settings) {
  /** The front ends that may decide a rule, each with its mappings. */
  Map<String, List<Mapping>> frontEnds(RuleDefinition rule) {
    var all = new LinkedHashMap<String, List<Mapping>>();
    filters(rule).forEach(filter -> all.put(filter, filterMappings(filter)));
    if (hasProvider(rule)) {
      all.put(Settings.PROVIDER, application.providerMappings());
    }
    return all;
  }

  /** A filter that a framework calls in its own way has no registration. */
  List<Mapping> filterMappings(String filter) {
    return application.filters().getOrDefault(filter, Mapping.ALL);
  }

  List<String> filters(RuleDefinition rule) {
    var names = new TreeSet<>(application.filters().keySet());
    names.addAll(configuration.frontEnds().keySet());
    names.remove(Settings.PROVIDER);
    return names.stream().filter(name -> mayDecide(name, rule)).toList();
  }

  boolean hasProvider(RuleDefinition rule) {
    return mayDecide(Settings.PROVIDER, rule) && hasProvider();
  }

  /** Filters start before the provider does, so its jar must speak for it. */
  boolean hasProvider() {
    return configuration.frontEnds().containsKey(Settings.PROVIDER)
        || configuration.resources().exists("classpath:dev/weir/jaxrs/WeirFeature.class");
  }

  private boolean mayDecide(String frontEnd, RuleDefinition rule) {
    return settings.decidedAt().getOrDefault(rule.name(), frontEnd).equals(frontEnd);
  }

  Stream<CompiledCondition> excuses(RuleDefinition rule) {
    return Stream.concat(rule.except().stream(), settings.exempt().stream());
  }

  boolean isLifted(PathSet paths, RuleDefinition rule) {
    Stream<PathSet> excused = excuses(rule).filter(PathSet::isAllOf).map(PathSet::of);
    return Stream.concat(excused, application.consolePatterns().stream().map(PathSet::ofMapping))
        .anyMatch(lifted -> lifted.covers(paths));
  }

  static List<CompiledCondition> match(RuleDefinition rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }
}
