package dev.weir.breaker;

/** What a call says of the service behind a breaker. */
public enum CallResult {
  SUCCESS,
  FAILURE,
  /** Nothing: the client went away, or Weir refused the call further on. */
  NEUTRAL
}
