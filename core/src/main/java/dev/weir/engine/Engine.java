package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** The rules at work on one store, and a gate for each front end. */
public final class Engine {
  private final Services services;
  // Two engines that see one request keep their passages apart.
  private final String attribute = "dev.weir.passage." + UUID.randomUUID();
  private final Map<String, Gate> gates = new HashMap<>();
  private final Map<String, Rule> declared = new LinkedHashMap<>();
  private volatile Predicate<Request> provider = request -> false;
  private Settings settings;
  private volatile Map<String, Guard> guards = Map.of();

  public Engine(Settings settings, Services services) {
    this.services = services;
    use(settings);
  }

  /** Goes by these settings from now on. Usage is in the store, and so carries over. */
  public synchronized void use(Settings settings) {
    var compiled = new LinkedHashMap<String, Guard>();
    for (Rule rule : settings.rules()) {
      compiled.put(rule.name(), guard(rule, settings));
    }
    declared.forEach((name, rule) -> compiled.computeIfAbsent(name, n -> guard(rule, settings)));
    prepare(compiled);
    this.settings = settings;
    services.waiting.allow(settings.maxWaiting());
    gates.forEach((name, gate) -> gate.use(new Routes(name, settings, compiled)));
  }

  /** Adds a rule for handlers to name. A rule of that name in the settings takes its place. */
  public synchronized void declare(Rule rule) {
    declared.putIfAbsent(rule.name(), rule);
    if (!guards.containsKey(rule.name())) {
      var guard = guard(rule, settings);
      var more = new LinkedHashMap<>(guards);
      more.put(rule.name(), guard);
      prepare(more);
      gates.values().forEach(gate -> gate.add(guard));
    }
  }

  private Guard guard(Rule rule, Settings settings) {
    return new Guard(rule, settings, services, guards.get(rule.name()));
  }

  private void prepare(Map<String, Guard> compiled) {
    services.store.prepare(compiled.values().stream().flatMap(Guard::counters).toList());
    guards = compiled;
  }

  /** Tells filters which of their requests will come to the JAX-RS provider. */
  public void expectAtProvider(Predicate<Request> requests) {
    provider = requests;
  }

  public synchronized Settings settings() {
    return settings;
  }

  /** The rules by name. */
  public Map<String, Guard> guards() {
    return guards;
  }

  public synchronized Gate gate(String frontEnd) {
    return gates.computeIfAbsent(
        frontEnd,
        name ->
            new Gate(
                services,
                attribute,
                request -> provider.test(request),
                new Routes(name, settings, guards)));
  }

  public void close() {
    services.close();
  }
}
