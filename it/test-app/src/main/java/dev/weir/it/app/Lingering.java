package dev.weir.it.app;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Work that goes on for a moment after its client has the whole response. */
public final class Lingering {
  /** Completes a response. */
  public interface Answer {
    void send() throws IOException;
  }

  private static final AtomicInteger RUNNING = new AtomicInteger();

  private Lingering() {}

  /** 409 while another request's work goes on. */
  public static int status(int usual) {
    return RUNNING.get() == 0 ? usual : 409;
  }

  public static void after(Answer answer) throws IOException {
    RUNNING.incrementAndGet();
    try {
      answer.send();
      LockSupport.parkNanos(20_000_000);
    } finally {
      RUNNING.decrementAndGet();
    }
  }
}
