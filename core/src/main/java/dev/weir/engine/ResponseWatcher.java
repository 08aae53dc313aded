package dev.weir.engine;

import dev.weir.breaker.BreakerCall;
import dev.weir.http.Reply;
import dev.weir.rate.BandwidthLimiter.Flow;
import dev.weir.rule.Mode;
import dev.weir.spi.Outcome;
import dev.weir.spi.ResponseListener;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One front end's listener. It follows the bytes of a response for three purposes: the first tells
 * breakers that the service has answered, each waits for its bandwidth, and the last tells the
 * {@link ResponseTracker} that the end is near. Caching and fallbacks are left to its {@link
 * ResponseCapture}.
 */
final class ResponseWatcher implements ResponseListener {
  /** How long a HEAD's handler may go on writing after its headers are sent. */
  private static final long HEAD_MICROS = 1_000_000;

  /** Too many only makes the last byte seem to come early, which saves encoding all text twice. */
  private static final long MOST_BYTES_PER_CHAR = 4;

  private static final long NEVER = Long.MAX_VALUE;

  final ResponseCapture capture;

  private final ResponseTracker tracker;
  private final List<BreakerCall> calls = new ArrayList<>(0);
  private final List<Flow> flows = new ArrayList<>(0);
  private boolean watchesBytes;
  private volatile @Nullable Response response;

  /** The most to write at once, for the body to flow evenly. */
  private int step = Integer.MAX_VALUE;

  private boolean hasBegun;
  private long length = -1;
  private long written;

  /** The bytes that writers have sent since the client was last seen to be there. */
  private long unchecked;

  private volatile long stopsAt = NEVER;
  private volatile boolean isHeadSent;

  ResponseWatcher(ResponseTracker tracker) {
    this.tracker = tracker;
    this.capture = new ResponseCapture(tracker);
  }

  /**
   * Takes on the breaker calls and flows that no other listener of the request has.
   *
   * @param isFirst whether no other listener watches for the last byte
   * @return whether this one watches the bytes
   */
  boolean claimBytes(boolean isFirst) {
    boolean needsLastByte = tracker.isHead();
    for (AppliedRule rule : tracker.rules()) {
      needsLastByte |= rule.compiled.components.finishing != null && rule.mode() == Mode.ENFORCE;
      HeldResources held = rule.held;
      if (held != null) {
        if (!held.isBreakerCallWatched && held.breakerCall != null && held.breakerCall.isTimed()) {
          calls.add(held.breakerCall);
        }
        if (!held.isFlowWatched && held.flow != null && rule.mode() == Mode.ENFORCE) {
          flows.add(held.flow);
          step = Math.min(step, held.flow.step());
        }
        held.isBreakerCallWatched = true;
        held.isFlowWatched = true;
      }
    }
    watchesBytes |= (isFirst && needsLastByte) || isTimed();
    return watchesBytes;
  }

  @Override
  public boolean isTimed() {
    return !calls.isEmpty() || !flows.isEmpty();
  }

  @Override
  public boolean hasFallback() {
    return !capture.isEmpty();
  }

  @Override
  public boolean isCopying() {
    return capture.isCopying();
  }

  @Override
  public @Nullable Reply onFailure(Outcome failure) {
    return capture.replyTo(failure);
  }

  @Override
  public void onHead(Response response) {
    this.response = response;
    capture.onHead(response);
    if (watchesBytes) {
      length = response.length();
      if (length >= 0 && written >= length) {
        beforeLastByte();
      }
      afterWrite();
    }
  }

  @Override
  public void onReset() {
    capture.restart();
  }

  @Override
  public void onBodyEnd() {
    capture.onBodyEnd();
  }

  @Override
  public void discardCopy(@Nullable String reason) {
    capture.discard(reason);
  }

  @Override
  public OutputStream copy(OutputStream out) {
    return capture.isCopying() ? capture.copy(out) : out;
  }

  @Override
  public OutputStream watch(OutputStream out) {
    return watchesBytes ? new WatchedStream(out) : out;
  }

  @Override
  public Writer watchText(PrintWriter out, String charset) {
    Writer watched = watchesBytes ? new WatchedWriter(out, Charset.forName(charset)) : out;
    return capture.isCopying() ? capture.copy(watched, charset) : watched;
  }

  private void awaitBandwidth(int bytes) throws IOException {
    begin();
    for (int left = bytes; left > 0; left -= step) {
      for (Flow flow : flows) {
        if (!flow.send(Math.min(left, step))) {
          throw new InterruptedIOException(
              "the response was stopped while it waited for bandwidth");
        }
      }
    }
  }

  private void begin() {
    if (!hasBegun) {
      hasBegun = true;
      calls.forEach(BreakerCall::responseStarted);
    }
  }

  private void beforeWrite(long mostBytes) throws IOException {
    begin();
    if (stopsAt != NEVER && tracker.now() >= stopsAt) {
      throw new IOException("the response to a HEAD is complete");
    }
    written += mostBytes;
    if ((length >= 0 && written >= length) || tracker.isHead()) {
      beforeLastByte();
    }
  }

  private void beforeFlush() throws IOException {
    beforeWrite(0);
    Response response = this.response;
    int status = response == null ? 0 : response.status();
    if (status == 204 || status == 304) {
      beforeLastByte();
    }
  }

  private void beforeLastByte() {
    if (!isHeadSent) {
      tracker.beforeLastByte();
    }
  }

  /**
   * A HEAD's slots come back once its headers are sent. Servers drop its body, so no write would
   * ever fail, and an endless stream would go on outside any slot. Its writes therefore soon fail
   * as if its client had gone.
   */
  private void afterWrite() {
    Response response = this.response;
    if (tracker.isHead() && !isHeadSent && response != null && response.isCommitted()) {
      boolean isEnforced =
          tracker.rules().stream().anyMatch(met -> met.held != null && met.mode() == Mode.ENFORCE);
      stopsAt = isEnforced ? tracker.now() + HEAD_MICROS : NEVER;
      isHeadSent = true;
      tracker.headSent(response.status());
    }
  }

  private final class WatchedStream extends FilterOutputStream {
    WatchedStream(OutputStream out) {
      super(out);
    }

    @Override
    public void write(int b) throws IOException {
      awaitBandwidth(1);
      beforeWrite(1);
      out.write(b);
      afterWrite();
    }

    @Override
    public void write(byte[] bytes, int offset, int size) throws IOException {
      for (int done = 0, now; done < size; done += now) {
        now = Math.min(size - done, step);
        awaitBandwidth(now);
        beforeWrite(now);
        out.write(bytes, offset + done, now);
      }
      afterWrite();
    }

    @Override
    public void flush() throws IOException {
      beforeFlush();
      out.flush();
      afterWrite();
    }

    @Override
    public void close() throws IOException {
      beforeLastByte();
      out.close(); // without the flush, after which a container cannot set the length
      afterWrite();
    }
  }

  private final class WatchedWriter extends Writer {
    private final PrintWriter out;
    private final Charset charset;

    WatchedWriter(PrintWriter out, Charset charset) {
      this.out = out;
      this.charset = charset;
    }

    @Override
    public void write(char[] text, int offset, int size) throws IOException {
      for (int done = 0, now; done < size; done += now) {
        now = Math.min(size - done, step);
        if (done + now < size && Character.isHighSurrogate(text[offset + done + now - 1])) {
          now++; // Half a pair has no encoding.
        }
        if (!flows.isEmpty()) {
          await(charset.encode(CharBuffer.wrap(text, offset + done, now)).remaining());
        }
        beforeWrite(MOST_BYTES_PER_CHAR * now);
        out.write(text, offset + done, now);
      }
      afterWrite();
    }

    /**
     * A {@code PrintWriter} hides a lost client, who would hold the slot to the end. Asking it
     * flushes, so that is done once for each step, and never to a response that can still be reset.
     */
    private void await(int bytes) throws IOException {
      Response known = response;
      if (unchecked >= step && known != null && known.isCommitted()) {
        if (out.checkError()) {
          throw new IOException("the client has gone");
        }
        unchecked = 0;
      }
      unchecked += bytes;
      awaitBandwidth(bytes);
    }

    @Override
    public void flush() throws IOException {
      beforeFlush();
      out.flush();
      afterWrite();
    }

    @Override
    public void close() {
      beforeLastByte();
      out.close();
      afterWrite();
    }
  }
}
