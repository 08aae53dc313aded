package dev.weir.benchmarks.harness;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A column that says how many times better one contestant is than the best of some peers. */
public record Ratio(String heading, String contestant, List<String> peers) {
  /** Peers that were not measured in this row are left out. */
  Optional<Double> of(Map<String, Double> figures) {
    Double own = figures.get(contestant);
    if (own == null) {
      return Optional.empty();
    }
    return peers.stream()
        .filter(figures::containsKey)
        .map(figures::get)
        .min(Double::compare)
        .map(best -> best / own);
  }
}
