package dev.weir.http;

import java.time.Duration;
import java.util.Optional;

/**
 * Why a request was turned away.
 *
 * @param rule the name of the rule that answers
 * @param cause what in that rule refused
 * @param retryAfter when to come back; empty where the request can never pass
 */
public record Refusal(String rule, Cause cause, Optional<Duration> retryAfter) {

  /** What refused. */
  public enum Cause {
    /** A limit is used up. */
    LIMIT,
    /** The client is banned. */
    BAN,
    /** The client has {@code concurrency-per-client} requests in flight. */
    IN_FLIGHT,
    /** No {@code concurrency} slot came free in time, or the wait was cut short. */
    BUSY,
    /** The rule's breaker is open. */
    BREAKER,
    /** The process is loaded above {@code shed-above}. */
    LOAD,
    /** The rule's mode is {@code degrade}. */
    DEGRADED,
    /** The store cannot count this request. */
    STORE,
    /** The client is new, and its address has brought as many as the store has room for. */
    KEYS,
    /** There is no room to read the request's body, or none within its client's share. */
    UPLOADS;

    /** Whether the client has done too much, as against the service's being in trouble. */
    public boolean isOfClient() {
      return this == LIMIT || this == BAN || this == IN_FLIGHT;
    }
  }

  /** 429 for the client's own limits, and 503 for the service's own state. */
  public int status() {
    return cause.isOfClient() ? 429 : 503;
  }
}
