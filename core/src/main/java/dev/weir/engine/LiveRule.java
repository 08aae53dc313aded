package dev.weir.engine;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A rule by its name, over all reloads and overrides. One that is removed keeps its last form. */
public final class LiveRule {
  private final Tally tally;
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
    this.guard = guard;
  }
}
