package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The rules at work on one store, and a gate for each front end. */
public final class Engine {
  private final Store store;
  private final UnaryOperator<String> disguise;
  // Two engines that see one request keep their passages apart.
  private final String attribute = "dev.weir.passage." + UUID.randomUUID();
  private final Map<String, Gate> gates = new HashMap<>();
  private final Map<String, Rule> declared = new LinkedHashMap<>();
  private volatile Predicate<Request> provider = request -> false;
  private Settings settings;
  private volatile Map<String, Guard> guards = Map.of();

  /** {@code disguise} turns a client's key into what the store may see. */
  public Engine(Settings settings, Store store, UnaryOperator<String> disguise) {
    this.store = store;
    this.disguise = disguise;
    use(settings);
  }

  /** Goes by these settings from now on. Usage is in the store, and so carries over. */
  public synchronized void use(Settings settings) {
    var compiled = new LinkedHashMap<String, Guard>();
    for (Rule rule : settings.rules()) {
      compiled.put(rule.name(), new Guard(rule, settings, store, disguise));
    }
    declared.forEach(
        (name, rule) ->
            compiled.computeIfAbsent(name, n -> new Guard(rule, settings, store, disguise)));
    prepare(compiled);
    this.settings = settings;
    gates.forEach((name, gate) -> gate.use(new Routes(name, settings, compiled)));
  }

  /** Adds a rule for handlers to name. A rule of that name in the settings takes its place. */
  public synchronized void declare(Rule rule) {
    declared.putIfAbsent(rule.name(), rule);
    if (!guards.containsKey(rule.name())) {
      var guard = new Guard(rule, settings, store, disguise);
      var more = new LinkedHashMap<>(guards);
      more.put(rule.name(), guard);
      prepare(more);
      gates.values().forEach(gate -> gate.add(guard));
    }
  }

  private void prepare(Map<String, Guard> compiled) {
    store.prepare(
        compiled.values().stream().flatMap(guard -> guard.rate().counters().stream()).toList());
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
                store,
                attribute,
                request -> provider.test(request),
                new Routes(name, settings, guards)));
  }

  public void close() {
    store.close();
  }
}
