package dev.weir.engine;

import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** The rules at work on one store, and a gate for each front end. */
public final class Engine {
  private final Store store;
  private final UnaryOperator<String> disguise;
  // Two engines that see one request keep their passages apart.
  private final String attribute = "dev.weir.passage." + UUID.randomUUID();
  private final Map<String, Gate> gates = new HashMap<>();
  private Settings settings;
  private volatile Map<String, Guard> guards;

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
    store.prepare(
        compiled.values().stream().flatMap(guard -> guard.rate().counters().stream()).toList());
    this.settings = settings;
    this.guards = compiled;
    gates.forEach((name, gate) -> gate.use(new Routes(name, settings, compiled.values())));
  }

  /** The rules by name. */
  public Map<String, Guard> guards() {
    return guards;
  }

  public synchronized Gate gate(String frontEnd) {
    return gates.computeIfAbsent(
        frontEnd, name -> new Gate(store, attribute, new Routes(name, settings, guards.values())));
  }

  public void close() {
    store.close();
  }
}
