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
  interface Follower {
    void follow(CompiledRule next);
  }

  final WaitLines lines = new WaitLines();

  /** Held while a turn is given up, so that they go back in order. */
  final ReentrantLock abandoning = new ReentrantLock();

  private final RuleStats stats;

  /** In order of arrival. */
  private final Queue<Follower> followers = new ConcurrentLinkedQueue<>();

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
    followers.forEach(follower -> follower.follow(compiled));
    this.compiled = compiled;
    followers.forEach(follower -> follower.follow(compiled));
  }

  void add(Follower follower) {
    followers.add(follower);
    follower.follow(compiled());
  }

  Stream<ReservedTurn> turns() {
    return followers.stream().filter(ReservedTurn.class::isInstance).map(ReservedTurn.class::cast);
  }

  void remove(Follower follower) {
    followers.remove(follower);
  }
}
