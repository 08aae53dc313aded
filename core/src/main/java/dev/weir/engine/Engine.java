package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rules in force on one store, and a handler for each front end. A change compiles the rules
 * anew and then swaps them in, so no request waits for it.
 */
public final class Engine {
  private final Services services;
  // Two engines that see one request keep their exchanges apart.
  private final String attribute = "dev.weir.exchange." + UUID.randomUUID();
  private final Map<String, HttpHandler> handlers = new HashMap<>();
  private final Map<String, RuleDefinition> declared = new LinkedHashMap<>();
  private final Map<String, LiveRule> everKnown = new HashMap<>();
  private final List<CompiledCondition> consolePaths = new ArrayList<>();
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private volatile Predicate<Request> provider = request -> false;
  private UnaryOperator<RuleDefinition> overrides = UnaryOperator.identity();
  private volatile Settings settings;
  private volatile Map<String, LiveRule> rules = Map.of();

  public Engine(Settings settings, Services services) {
    this.services = services;
    this.settings = settings;
    compile();
  }

  /** Goes by these settings from now on. Usage, slots and breakers carry over. */
  public synchronized void use(Settings settings) {
    this.settings = settings;
    compile();
  }

  /** Passes each rule through this from now on. */
  public synchronized void override(UnaryOperator<RuleDefinition> overrides) {
    this.overrides = overrides;
    compile();
  }

  /** Adds requests that no rule applies to at a filter, whatever the settings say. */
  public synchronized void exempt(Collection<CompiledCondition> paths) {
    consolePaths.addAll(paths);
    renewMatchers();
  }

  private void compile() {
    var all = new LinkedHashMap<String, LiveRule>();
    settings.rules().forEach(rule -> all.put(rule.name(), compile(rule)));
    declared.forEach((name, rule) -> all.computeIfAbsent(name, n -> compile(rule)));
    prepare(all);
    services.waiters.allow(settings.maxWaiting());
    services.bodies.allow(settings.maxWaiting());
    renewMatchers();
  }

  private LiveRule compile(RuleDefinition rule) {
    LiveRule live = everKnown.computeIfAbsent(rule.name(), name -> new LiveRule(name, services));
    live.use(new CompiledRule(overrides.apply(rule), settings, services, live));
    return live;
  }

  private void prepare(Map<String, LiveRule> all) {
    List<CompiledRule> compiledRules = all.values().stream().map(LiveRule::compiled).toList();
    services.store.prepare(compiledRules.stream().flatMap(CompiledRule::counters).toList());
    services.cache.use(settings, compiledRules.stream().map(CompiledRule::rule).toList());
    rules = all;
    everKnown.forEach((name, live) -> live.isRemoved = !all.containsKey(name));
    watchers.forEach(Runnable::run);
  }

  /** Runs this each time that the rules have changed. */
  public void onChange(Runnable watcher) {
    watchers.add(watcher);
  }

  private void renewMatchers() {
    handlers.forEach((name, handler) -> handler.matcher = matcher(name));
  }

  private RuleMatcher matcher(String frontEnd) {
    List<CompiledRule> compiledRules = rules.values().stream().map(LiveRule::compiled).toList();
    return new RuleMatcher(frontEnd, settings, consolePaths, compiledRules);
  }

  /** Adds a rule for handlers to name. A rule of that name in the settings takes its place. */
  public synchronized void declare(RuleDefinition rule) {
    declared.putIfAbsent(rule.name(), rule);
    if (!rules.containsKey(rule.name())) {
      LiveRule live = compile(rule);
      var more = new LinkedHashMap<>(rules);
      more.put(rule.name(), live);
      prepare(more);
      handlers.values().forEach(handler -> handler.matcher.add(live.compiled()));
    }
  }

  /** The rule of this name as it is without overrides. */
  public synchronized @Nullable RuleDefinition written(String name) {
    return settings.rules().stream()
        .filter(rule -> rule.name().equals(name))
        .findAny()
        .orElse(declared.get(name));
  }

  /** Tells filters which of their requests will come to the JAX-RS provider. */
  public void expectAtProvider(Predicate<Request> requests) {
    provider = requests;
  }

  public Settings settings() {
    return settings;
  }

  public Services services() {
    return services;
  }

  /** The rules by name. */
  public Map<String, LiveRule> rules() {
    return rules;
  }

  public synchronized HttpHandler handler(String frontEnd) {
    return handlers.computeIfAbsent(
        frontEnd,
        name ->
            new HttpHandler(services, attribute, request -> provider.test(request), matcher(name)));
  }

  public void close() {
    services.close();
  }
}
