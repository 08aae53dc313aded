package dev.weir.rule;

/** What a rule does with the requests that it matches. */
public enum Mode {
  /** Counts them, and refuses those over a limit. */
  ENFORCE,
  /** Counts them and logs what it would refuse, but changes no response. */
  SHADOW,
  /** Nothing. */
  OFF,
  /** Sends them all to the fallback. */
  DEGRADE
}
