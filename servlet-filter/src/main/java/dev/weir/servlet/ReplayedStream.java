package dev.weir.servlet;

import dev.weir.body.Content;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Gives what Weir has read of a body, and then whatever the container still has. */
final class ReplayedStream extends ServletInputStream {
  private final ServletRequest request;
  private final InputStream in;
  private final @Nullable ServletInputStream rest;
  private final AtomicBoolean isEndDue = new AtomicBoolean();
  private volatile int held;
  private @Nullable ReadListener listener;

  ReplayedStream(ServletRequest request, Content content) {
    this.request = request;
    this.in = content.replay();
    this.held = content.length();
    this.rest = content.rest() instanceof ServletInputStream stream ? stream : null;
  }

  @Override
  public int read() throws IOException {
    int next = in.read();
    advance(next < 0 ? 0 : 1);
    return next;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = length == 0 ? 0 : in.read(into, offset, length);
    advance(Math.max(0, count));
    return count;
  }

  private void advance(int count) {
    held = Math.max(0, held - count);
    tellEndIfDue();
  }

  @Override
  public int available() throws IOException {
    return in.available();
  }

  @Override
  public boolean isFinished() {
    return held == 0 && (rest == null || rest.isFinished());
  }

  /** Servlet 6.1 asks before it reads into a buffer, and Jetty's blocking stream may say no. */
  @Override
  public boolean isReady() {
    return listener == null || held > 0 || rest == null || rest.isReady();
  }

  @Override
  public void setReadListener(ReadListener listener) {
    if (this.listener != null || !request.isAsyncStarted()) {
      throw new IllegalStateException("A request takes one ReadListener, after startAsync");
    }
    this.listener = Objects.requireNonNull(listener);
    if (rest != null) {
      rest.setReadListener(new BeforeRest(listener));
      return;
    }
    // The container's stream is at its end, so it would announce no data.
    later(
        () -> {
          in.read(new byte[0]); // Throws if the upload broke off.
          if (held > 0) {
            listener.onDataAvailable();
          }
          isEndDue.set(true);
          tellEndIfDue();
        });
  }

  /** A listener may leave data, to read it later on a thread of its own. */
  private void tellEndIfDue() {
    if (held == 0 && isEndDue.compareAndSet(true, false) && request.isAsyncStarted()) {
      later(Objects.requireNonNull(listener)::onAllDataRead);
    }
  }

  private void later(Callback callback) {
    ReadListener listener = Objects.requireNonNull(this.listener);
    request
        .getAsyncContext()
        .start(
            () -> {
              try {
                callback.run();
              } catch (IOException | RuntimeException e) {
                listener.onError(e);
              }
            });
  }

  private interface Callback {
    void run() throws IOException;
  }

  /** The container may come to its end without knowing of the bytes that are held here. */
  private final class BeforeRest implements ReadListener {
    private final ReadListener listener;

    BeforeRest(ReadListener listener) {
      this.listener = listener;
    }

    @Override
    public void onDataAvailable() throws IOException {
      listener.onDataAvailable();
    }

    @Override
    public void onAllDataRead() throws IOException {
      if (held > 0) {
        listener.onDataAvailable();
      }
      isEndDue.set(true);
      tellEndIfDue();
    }

    @Override
    public void onError(Throwable thrown) {
      listener.onError(thrown);
    }
  }
}
