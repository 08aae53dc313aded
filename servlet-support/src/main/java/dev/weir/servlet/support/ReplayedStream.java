package dev.weir.servlet.support;

import dev.weir.body.BufferedBody;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A body's stream for the application: first the bytes that Weir has read, and then whatever the
 * container still has.
 *
 * <p>The hard part is a ReadListener. Only the container can keep its callbacks from overlapping
 * with the dispatch, a WriteListener and the request's end, so the listener is set on the
 * container's stream, even if that is at its end. Jetty then signals the end at once, and again
 * after each read that meets it. Tomcat is given the bytes back. Other containers may signal
 * nothing, so the listener is called on a thread that they lend.
 */
class ReplayedStream extends ServletInputStream {
  private final HttpServletRequest request;
  private final BufferedBody body;
  private final InputStream buffered;
  private @Nullable Runnable onFirstRead;
  private volatile @Nullable InputStream rest;
  private volatile int bufferedLeft;
  private volatile @Nullable ListenerRelay relay;
  private volatile boolean isNonBlocking;
  private volatile boolean isEndUnread;

  ReplayedStream(HttpServletRequest request, BufferedBody body, Runnable onFirstRead) {
    this.request = request;
    this.body = body;
    this.onFirstRead = onFirstRead;
    this.buffered = body.replay();
    this.bufferedLeft = body.length();
    this.rest = body.rest();
  }

  @Override
  public int read() throws IOException {
    int next = source().read();
    advance(next < 0 ? -1 : 1);
    return next;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    int count =
        source().read(into, offset, bufferedLeft > 0 ? Math.min(length, bufferedLeft) : length);
    advance(count);
    return count;
  }

  private InputStream source() {
    if (onFirstRead != null) {
      onFirstRead.run();
      onFirstRead = null;
    }
    return bufferedLeft > 0 || body.isBroken()
        ? buffered
        : Objects.requireNonNullElseGet(rest, InputStream::nullInputStream);
  }

  private void advance(int count) {
    if (count < 0) {
      isEndUnread = false;
    } else if (bufferedLeft > 0) {
      bufferedLeft = Math.max(0, bufferedLeft - count);
      ListenerRelay relay = this.relay;
      if (bufferedLeft == 0 && rest == null && relay != null) {
        start(relay);
      }
    }
  }

  /** For a body that has gone to a parser. */
  void skipBuffered() {
    bufferedLeft = 0;
  }

  @Override
  public int available() throws IOException {
    InputStream rest = this.rest;
    return bufferedLeft > 0 || rest == null ? bufferedLeft : rest.available();
  }

  @Override
  public boolean isFinished() {
    return bufferedLeft == 0
        && !isEndUnread
        && (rest instanceof ServletInputStream stream ? stream.isFinished() : rest == null);
  }

  /** Servlet 6.1 asks before it reads into a buffer, and Jetty's blocking stream may say no. */
  @Override
  public boolean isReady() {
    return !isNonBlocking
        || bufferedLeft > 0
        || !(rest instanceof ServletInputStream stream)
        || stream.isReady();
  }

  @Override
  public void setReadListener(ReadListener listener) {
    Objects.requireNonNull(listener);
    if (isNonBlocking || !request.isAsyncStarted()) {
      throw new IllegalStateException("A request takes one ReadListener, after startAsync");
    }
    isNonBlocking = true;
    if (rest instanceof ServletInputStream stream && !stream.isFinished()) {
      stream.setReadListener(new ListenerRelay(listener));
      return;
    }
    HttpServletRequest own = ServletRequests.innermost(request);
    TomcatInput tomcat = TomcatInput.of(own);
    boolean isJetty = FormParameters.isJetty(own.getServletContext().getServerInfo());
    ServletInputStream ended = tomcat != null || isJetty ? endedStream(own) : null;
    rest = ended;
    if (ended == null) {
      var started = new ListenerRelay(listener);
      relay = started;
      start(started);
    } else if (tomcat == null) {
      isEndUnread = bufferedLeft > 0;
      ended.setReadListener(new ListenerRelay(listener));
    } else {
      ByteBuffer bytes = body.buffer().position(body.length() - bufferedLeft);
      bufferedLeft = 0;
      tomcat.unread(bytes);
      TomcatRequest.listen(request, tomcat, ended, listener);
    }
  }

  /** The container's stream, unless the upload broke off or a filter has taken the reader. */
  private @Nullable ServletInputStream endedStream(HttpServletRequest own) {
    try {
      ServletInputStream stream = own.getInputStream();
      return !body.isBroken() && stream.read() < 0 ? stream : null;
    } catch (IOException | IllegalStateException e) {
      return null;
    }
  }

  private void start(ListenerRelay relay) {
    if (request.isAsyncStarted()) {
      request.getAsyncContext().start(relay);
    }
  }

  /** Passes the container's events on, but holds back the end until the buffered bytes are read. */
  private final class ListenerRelay implements ReadListener, Runnable {
    private final ReadListener listener;
    private boolean hasSignalledData;
    private boolean hasSignalledEnd;

    ListenerRelay(ReadListener listener) {
      this.listener = listener;
    }

    @Override
    public void onDataAvailable() throws IOException {
      hasSignalledData = true;
      listener.onDataAvailable();
    }

    @Override
    public void onAllDataRead() throws IOException {
      if (bufferedLeft > 0) {
        if (!hasSignalledData) {
          onDataAvailable();
        }
      } else if (!hasSignalledEnd) {
        hasSignalledEnd = true;
        isEndUnread = false;
        listener.onAllDataRead();
      }
    }

    @Override
    public void onError(Throwable thrown) {
      listener.onError(thrown);
    }

    @Override
    public synchronized void run() {
      try {
        if (body.isBroken()) {
          buffered.read(); // Throws what the upload failed with.
        } else if (request.isAsyncStarted()) {
          onAllDataRead();
        }
      } catch (IOException | RuntimeException e) {
        listener.onError(e);
      }
    }
  }
}
