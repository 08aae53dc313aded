package dev.weir.engine;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule by its name, over all reloads and overrides. One that is removed keeps its last form. */
public final class LiveRule {
  /** A waiter that is told of the rule's changes, of each perhaps more than once. */
  interface ChangeListener {
    void ruleChanged(CompiledRule next);
  }

  final WaitLines lines = new WaitLines();

  /** Held while a turn is given up, so that they go back in order. */
  final ReentrantLock abandoning = new ReentrantLock();

  private final RuleStats stats;

  /** In order of arrival. */
  private final Queue<ChangeListener> listeners = new ConcurrentLinkedQueue<>();

  private volatile @Nullable CompiledRule compiled;

  /** Whether a reload has taken the rule away. */
  volatile boolean isRemoved;

  LiveRule(String name, Services services) {
    stats = new RuleStats(name, services);
  }

  /** The rule as it is now. */
  public CompiledRule compiled() {
    return Objects.requireNonNull(compiled);
  }

  public RuleStats stats() {
    return stats;
  }

  @Nullable CompiledRule before() {
    return compiled;
  }

  void use(CompiledRule compiled) {
    // First, so that no newcomer gets ahead; and again for those who have come meanwhile.
    listeners.forEach(listener -> listener.ruleChanged(compiled));
    this.compiled = compiled;
    listeners.forEach(listener -> listener.ruleChanged(compiled));
  }

  void add(ChangeListener listener) {
    listeners.add(listener);
    listener.ruleChanged(compiled());
  }

  Stream<ReservedTurn> turns() {
    return listeners.stream().filter(ReservedTurn.class::isInstance).map(ReservedTurn.class::cast);
  }

  void remove(ChangeListener listener) {
    listeners.remove(listener);
  }
}
