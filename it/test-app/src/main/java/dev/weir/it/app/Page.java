package dev.weir.it.app;

import java.util.concurrent.atomic.AtomicInteger;

/** What the handlers of {@code *.page} have in common. */
public final class Page {
  /** Names the way to fail. A cache does not tell callers apart by this header. */
  public static final String FAIL = "Pragma";

  public static final String FAILURE = "The backend is down, as it was asked to be";

  private static final AtomicInteger SERIAL = new AtomicInteger();

  private Page() {}

  /** A text that no other request gets. */
  public static String text(int padding) {
    return "café no. " + serial() + ".".repeat(padding);
  }

  public static String serial() {
    return Integer.toString(SERIAL.incrementAndGet());
  }
}
