package dev.weir.it.app;

import static java.util.stream.Collectors.joining;

import dev.weir.Weir;

/** What a Weir's rules are busy with. */
public final class Loads {
  private Loads() {}

  /** As "export 1+2", for one in flight and two waiting. Idle rules are left out. */
  public static String of(Weir weir) {
    return weir.control().rules().stream()
        .filter(rule -> rule.inFlight() + rule.waiting() > 0)
        .map(rule -> rule.name() + " " + rule.inFlight() + "+" + rule.waiting())
        .sorted()
        .collect(joining(", "));
  }
}
