package dev.weir.servlet.support;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives what Weir has read of a body, and then whatever the container still has.
 *
 * <p>Only the container can keep a ReadListener's callbacks apart from the dispatch, a
 * WriteListener and the request's end, so the listener is set on the container's stream, even if
 * that is at its end. Jetty then tells of the end at once, and again after each read that meets it.
 * Tomcat is given the bytes back. Other containers may tell nothing, and are asked for a thread.
 */
class ReplayedStream extends ServletInputStream {
  private final HttpServletRequest request;
  private final BufferedBody content;
  private final InputStream head;
  private @Nullable Runnable onFirstRead;
  private volatile @Nullable InputStream rest;
  private volatile int held;
  private volatile @Nullable Relay relay;
  private volatile boolean isNonBlocking;
  private volatile boolean isEndUnread;

  ReplayedStream(HttpServletRequest request, BufferedBody content, Runnable onFirstRead) {
    this.request = request;
    this.content = content;
    this.onFirstRead = onFirstRead;
    this.head = content.replay();
    this.held = content.length();
    this.rest = content.rest();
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
    int count = source().read(into, offset, held > 0 ? Math.min(length, held) : length);
    advance(count);
    return count;
  }

  private InputStream source() {
    if (onFirstRead != null) {
      onFirstRead.run();
      onFirstRead = null;
    }
    return held > 0 || content.isBroken()
        ? head
        : Objects.requireNonNullElseGet(rest, InputStream::nullInputStream);
  }

  private void advance(int count) {
    if (count < 0) {
      isEndUnread = false;
    } else if (held > 0) {
      held = Math.max(0, held - count);
      Relay relay = this.relay;
      if (held == 0 && rest == null && relay != null) {
        start(relay);
      }
    }
  }

  /** For a body that has gone to a parser. */
  void skipHeld() {
    held = 0;
  }

  @Override
  public int available() throws IOException {
    InputStream rest = this.rest;
    return held > 0 || rest == null ? held : rest.available();
  }

  @Override
  public boolean isFinished() {
    return held == 0
        && !isEndUnread
        && (rest instanceof ServletInputStream stream ? stream.isFinished() : rest == null);
  }

  /** Servlet 6.1 asks before it reads into a buffer, and Jetty's blocking stream may say no. */
  @Override
  public boolean isReady() {
    return !isNonBlocking
        || held > 0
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
      stream.setReadListener(new Relay(listener));
      return;
    }
    HttpServletRequest own = ServletRequests.innermost(request);
    TomcatInput tomcat = TomcatInput.of(own);
    boolean isJetty = FormParser.isJetty(own.getServletContext().getServerInfo());
    ServletInputStream ended = tomcat != null || isJetty ? endedStream(own) : null;
    rest = ended;
    if (ended == null) {
      var started = new Relay(listener);
      relay = started;
      start(started);
    } else if (tomcat == null) {
      isEndUnread = held > 0;
      ended.setReadListener(new Relay(listener));
    } else {
      ByteBuffer bytes = content.held().position(content.length() - held);
      held = 0;
      tomcat.unread(bytes);
      TomcatRequest.listen(request, tomcat, ended, listener);
    }
  }

  /** The container's stream, unless the upload broke off or a filter has taken the reader. */
  private @Nullable ServletInputStream endedStream(HttpServletRequest own) {
    try {
      ServletInputStream stream = own.getInputStream();
      return !content.isBroken() && stream.read() < 0 ? stream : null;
    } catch (IOException | IllegalStateException e) {
      return null;
    }
  }

  private void start(Relay relay) {
    if (request.isAsyncStarted()) {
      request.getAsyncContext().start(relay);
    }
  }

  /** The container may come to its end without knowing of the bytes that are held here. */
  private final class Relay implements ReadListener, Runnable {
    private final ReadListener listener;
    private boolean hasToldOfData;
    private boolean hasToldOfEnd;

    Relay(ReadListener listener) {
      this.listener = listener;
    }

    @Override
    public void onDataAvailable() throws IOException {
      hasToldOfData = true;
      listener.onDataAvailable();
    }

    @Override
    public void onAllDataRead() throws IOException {
      if (held > 0) {
        if (!hasToldOfData) {
          onDataAvailable();
        }
      } else if (!hasToldOfEnd) {
        hasToldOfEnd = true;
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
        if (content.isBroken()) {
          head.read(); // Throws what the upload failed with.
        } else if (request.isAsyncStarted()) {
          onAllDataRead();
        }
      } catch (IOException | RuntimeException e) {
        listener.onError(e);
      }
    }
  }
}
