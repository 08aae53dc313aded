package dev.weir.servlet;

import dev.weir.engine.BodyListener;
import dev.weir.servlet.support.ServletResponses;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link BodyListener} of all that is written. It writes through, and holds nothing back.
 */
final class WatchedResponse extends HttpServletResponseWrapper {
  private interface Write {
    void run() throws IOException;
  }

  /** Too many only makes the last byte seem to come early, which saves encoding all text twice. */
  private static final long MOST_BYTES_PER_CHAR = 4;

  private final BodyListener body;
  private @Nullable WatchedStream stream;

  /** The bytes that writers have sent since the client was last seen to be there. */
  private long unchecked;

  WatchedResponse(HttpServletResponse response, BodyListener body) {
    super(response);
    this.body = body;
  }

  /** The container's own response, watched by the same body. */
  WatchedResponse withoutOtherWrappers() {
    return new WatchedResponse(ServletResponses.innermost(this), body);
  }

  @Override
  public void flushBuffer() throws IOException {
    beforeFlush();
    send(super::flushBuffer);
  }

  private void send(Write write) throws IOException {
    try {
      write.run();
    } catch (IOException e) {
      body.writeFailed(e);
      throw e;
    }
    afterWrite();
  }

  private void beforeFlush() throws IOException {
    body.begin();
    body.count(0);
    int status = getStatus();
    if (status == SC_NO_CONTENT || status == SC_NOT_MODIFIED) {
      body.beforeLastByte();
    }
  }

  private void afterWrite() {
    if (body.awaitsHead() && isCommitted()) {
      body.headSent(getStatus());
    }
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    body.beforeLastByte();
    super.sendRedirect(location);
  }

  @Override
  public void sendError(int status) throws IOException {
    body.beforeLastByte();
    super.sendError(status);
  }

  @Override
  public void sendError(int status, @Nullable String message) throws IOException {
    body.beforeLastByte();
    super.sendError(status, message);
  }

  @Override
  public void setContentLength(int length) {
    body.setLength(Integer.toString(length));
    super.setContentLength(length);
  }

  @Override
  public void setContentLengthLong(long length) {
    body.setLength(Long.toString(length));
    super.setContentLengthLong(length);
  }

  @Override
  public void setHeader(String name, @Nullable String value) {
    noteLength(name, value);
    super.setHeader(name, value);
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    noteLength(name, value);
    super.addHeader(name, value);
  }

  @Override
  public void setIntHeader(String name, int value) {
    noteLength(name, Integer.toString(value));
    super.setIntHeader(name, value);
  }

  @Override
  public void addIntHeader(String name, int value) {
    noteLength(name, Integer.toString(value));
    super.addIntHeader(name, value);
  }

  private void noteLength(String name, @Nullable String value) {
    if ("Content-Length".equalsIgnoreCase(name)) {
      body.setLength(value);
    }
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream target = super.getOutputStream();
    if (stream == null || stream.target != target) {
      stream = new WatchedStream(target);
    }
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    PrintWriter target = super.getWriter();
    return new Printer(new WatchedWriter(target, Charset.forName(getCharacterEncoding())), target) {
      @Override
      public boolean checkError() {
        boolean hasFailed = super.checkError() || body.isStopped() || target.checkError();
        if (hasFailed && isCommitted()) {
          body.writeFailed(new IOException("the client has gone"));
        }
        return hasFailed;
      }
    };
  }

  private final class WatchedStream extends ServletOutputStream {
    final ServletOutputStream target;
    private final OutputStream watched;
    private boolean isNonBlocking;

    WatchedStream(ServletOutputStream target) {
      this.target = target;
      this.watched = body.watch(target);
    }

    @Override
    public void write(int b) throws IOException {
      send(() -> watched.write(b));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (isNonBlocking) { // where each isReady allows one write only
        body.await(length);
        body.count(length);
        send(() -> target.write(bytes, offset, length));
      } else {
        send(() -> watched.write(bytes, offset, length));
      }
    }

    /** Containers differ in how they encode this. */
    @Override
    public void print(@Nullable String text) throws IOException {
      int length = String.valueOf(text).length();
      body.await(length);
      body.count(MOST_BYTES_PER_CHAR * length);
      send(() -> target.print(text));
    }

    @Override
    public void flush() throws IOException {
      beforeFlush();
      send(target::flush);
    }

    @Override
    public void close() throws IOException {
      send(watched::close);
    }

    @Override
    public boolean isReady() {
      return target.isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      isNonBlocking = true;
      target.setWriteListener(
          new WriteListener() {
            @Override
            public void onWritePossible() throws IOException {
              listener.onWritePossible();
            }

            @Override
            public void onError(Throwable thrown) {
              try {
                listener.onError(thrown);
              } finally {
                if (thrown instanceof IOException failure) {
                  body.writeFailed(failure);
                }
              }
            }
          });
    }
  }

  private final class WatchedWriter extends Writer {
    private final PrintWriter target;
    private final Charset charset;

    WatchedWriter(PrintWriter target, Charset charset) {
      this.target = target;
      this.charset = charset;
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
      for (int done = 0, now; done < length; done += now) {
        now = Math.min(length - done, body.step());
        if (done + now < length && Character.isHighSurrogate(text[offset + done + now - 1])) {
          now++; // Half a pair has no encoding.
        }
        if (body.isSlowed()) {
          await(charset.encode(CharBuffer.wrap(text, offset + done, now)).remaining());
        }
        body.begin();
        body.count(MOST_BYTES_PER_CHAR * now);
        target.write(text, offset + done, now);
      }
      afterWrite();
    }

    /**
     * The container's writer hides a lost client, who would hold the slot to the end. Asking it
     * flushes, so that is done once for each step, and never to a response that can still be reset.
     */
    private void await(int bytes) throws IOException {
      if (unchecked >= body.step() && isCommitted()) {
        if (target.checkError()) {
          throw new IOException("the client has gone");
        }
        unchecked = 0;
      }
      unchecked += bytes;
      body.await(bytes);
    }

    @Override
    public void flush() throws IOException {
      beforeFlush();
      target.flush();
      afterWrite();
    }

    @Override
    public void close() {
      body.beforeLastByte();
      target.close();
      afterWrite();
    }
  }
}
