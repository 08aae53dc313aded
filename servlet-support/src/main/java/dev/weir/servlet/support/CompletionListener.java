package dev.weir.servlet.support;

import dev.weir.spi.Outcome;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for an async request to complete, through all of its cycles. Containers follow a timeout or
 * an error with completion, so those do not end it.
 */
public abstract class CompletionListener implements AsyncListener {
  /** Whether what {@link #onError} reports is a client that has hung up. */
  protected static boolean isLostClient(@Nullable Throwable thrown) {
    return thrown == null || Outcome.hasCause(thrown, IOException.class::isInstance);
  }

  @Override
  public void onTimeout(AsyncEvent event) {}

  @Override
  public final void onStartAsync(AsyncEvent event) {
    event.getAsyncContext().addListener(this); // Each new cycle drops its listeners.
  }
}
