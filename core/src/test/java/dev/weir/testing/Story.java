package dev.weir.testing;

import java.util.List;

/** What happens to a simulated backend, in phases of one length. The last one is measured. */
public enum Story {
  COLD_FLOOD(Phase.FLOOD),
  FLOOD_AFTER_CALM(Phase.steady(0.5), Phase.FLOOD),
  CAPACITY_HALVES(Phase.FLOOD, Phase.HALF_THE_POOL),
  CAPACITY_RETURNS(Phase.FLOOD, Phase.HALF_THE_POOL, Phase.FLOOD),
  SERVICE_SLOWS(Phase.FLOOD, new Phase(5, 5, 1, 2)),
  SERVICE_QUICKENS(new Phase(5, 5, 1, 2), Phase.FLOOD),
  MILD_FLOOD(Phase.steady(0.5), Phase.steady(1.2)),
  STEADY(Phase.steady(0.7)),
  BURSTY(new Phase(0.2, 0.8, 1, 1)),
  CALM_AFTER_FLOOD(Phase.FLOOD, Phase.steady(0.7));

  /**
   * The load takes turns at two levels. All figures are multiples of the backend's usual ones.
   *
   * @param low arrivals, against the usual capacity
   */
  record Phase(double low, double high, double pool, double serviceTime) {
    static final Phase FLOOD = steady(5);
    static final Phase HALF_THE_POOL = new Phase(5, 5, 0.5, 1);

    static Phase steady(double load) {
      return new Phase(load, load, 1, 1);
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<Phase> phases;

  Story(Phase... phases) {
    this.phases = List.of(phases);
  }

  /** Whether it ends above capacity. */
  public boolean isFlood() {
    return phases.get(phases.size() - 1).high() > 1;
  }
}
