package dev.weir.it.app;

/** How long an async request that nobody answers is left open. */
public final class Timeout {
  /** No shorter: Jetty loses a timeout that comes before it has noted the timer. */
  public static final int MILLIS = 500;

  private Timeout() {}
}
