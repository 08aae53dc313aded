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
    void follow(Guard next);
  }

  final WaitLines lines = new WaitLines();

  /** Held while a turn is given up, so that they go back in order. */
  final ReentrantLock abandoning = new ReentrantLock();

  private final Tally tally;

  /** In order of arrival. */
  private final Queue<Follower> followers = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Guard guard;

  /** Whether a reload has taken the rule away. */
  volatile boolean isRemoved;

  LiveRule(String name, Services services) {
    tally = new Tally(name, services);
  }

  /** The rule as it is now. */
  public Guard guard() {
    return Objects.requireNonNull(guard);
  }

  public Tally tally() {
    return tally;
  }

  @Nullable Guard before() {
    return guard;
  }

  void use(Guard guard) {
    // First, so that no newcomer gets ahead; and again for those who have come meanwhile.
    followers.forEach(follower -> follower.follow(guard));
    this.guard = guard;
    followers.forEach(follower -> follower.follow(guard));
  }

  void add(Follower follower) {
    followers.add(follower);
    follower.follow(guard());
  }

  Stream<Turn> turns() {
    return followers.stream().filter(Turn.class::isInstance).map(Turn.class::cast);
  }

  void remove(Follower follower) {
    followers.remove(follower);
  }
}
