package dev.weir.engine;

import dev.weir.breaker.BreakerCall;
import dev.weir.rate.BandwidthLimiter;
import dev.weir.rule.Mode;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What rules need to know of a response's body: when it begins, each byte before it goes, and which
 * of them is the last.
 */
public final class BodyListener {
  /** How long a HEAD's handler may go on writing after its headers are sent. */
  private static final long HEAD_MICROS = 1_000_000;

  private static final long NEVER = Long.MAX_VALUE;

  private final ResponseTracker tracker;
  private final List<BreakerCall> tickets;
  private final List<BandwidthLimiter.Flow> flows;
  private final int step;
  private boolean hasBegun;
  private long length = Long.MAX_VALUE;
  private long written;
  private volatile long stopsAt = NEVER;
  private volatile boolean isHeadSent;

  private BodyListener(
      ResponseTracker tracker, List<BreakerCall> tickets, List<BandwidthLimiter.Flow> flows) {
    this.tracker = tracker;
    this.tickets = tickets;
    this.flows = flows;
    this.step =
        flows.stream().mapToInt(BandwidthLimiter.Flow::step).min().orElse(Integer.MAX_VALUE);
  }

  /** For what no other body of the request watches; null if that is nothing. */
  static @Nullable BodyListener claim(ResponseTracker tracker, boolean isFirst) {
    boolean needsLastByte = false;
    List<BreakerCall> tickets = new ArrayList<>(0);
    List<BandwidthLimiter.Flow> flows = new ArrayList<>(0);
    for (AppliedRule rule : tracker.rules()) {
      needsLastByte |= rule.compiled.components.finishing != null && rule.mode() == Mode.ENFORCE;
      HeldResources held = rule.held;
      if (held != null) {
        if (!held.isTicketWatched && held.ticket != null && held.ticket.isTimed()) {
          tickets.add(held.ticket);
        }
        if (!held.isFlowWatched && held.flow != null && rule.mode() == Mode.ENFORCE) {
          flows.add(held.flow);
        }
        held.isTicketWatched = true;
        held.isFlowWatched = true;
      }
    }
    boolean isNeeded = isFirst && (needsLastByte || tracker.isHead());
    return isNeeded || !tickets.isEmpty() || !flows.isEmpty()
        ? new BodyListener(tracker, tickets, flows)
        : null;
  }

  /** Whether only the body's end matters, and no time is taken. */
  public boolean isOnlyForTheEnd() {
    return tickets.isEmpty() && flows.isEmpty();
  }

  /** Takes the value of {@code Content-Length}. */
  public void setLength(@Nullable String value) {
    try {
      length = value == null ? -1 : Long.parseLong(value.strip());
    } catch (NumberFormatException e) {
      length = -1;
    }
    length = length < 0 ? Long.MAX_VALUE : length;
    if (written >= length) {
      beforeLastByte();
    }
  }

  /** At most so many bytes are about to be written, or with 0, flushed. */
  public void count(long bytes) throws IOException {
    if (isStopped()) {
      throw new IOException("the response to a HEAD is complete");
    }
    written += bytes;
    if (written >= length || tracker.isHead()) {
      beforeLastByte();
    }
  }

  /** The next step may give the client the whole response. */
  public void beforeLastByte() {
    if (!isHeadSent) {
      tracker.beforeLastByte();
    }
  }

  /** The application is being told that a write has failed. */
  public void writeFailed(IOException thrown) {
    tracker.writeFailed(thrown);
  }

  /** Whether the request is a HEAD that waits for {@link #headSent}. */
  public boolean awaitsHead() {
    return tracker.isHead() && !isHeadSent;
  }

  /**
   * A HEAD's slots come back now. Containers drop its body, so no write would ever fail, and an
   * endless stream would go on outside any slot. Its writes soon fail as if its client had gone.
   */
  public void headSent(int status) {
    boolean isEnforced =
        tracker.rules().stream().anyMatch(met -> met.held != null && met.mode() == Mode.ENFORCE);
    stopsAt = isEnforced ? tracker.now() + HEAD_MICROS : NEVER;
    isHeadSent = true;
    tracker.headSent(status);
  }

  /** Whether writes fail for that reason. */
  public boolean isStopped() {
    return stopsAt != NEVER && tracker.now() >= stopsAt;
  }

  /** The application has its answer. */
  public void begin() {
    if (!hasBegun) {
      hasBegun = true;
      tickets.forEach(BreakerCall::responseStarted);
    }
  }

  /** Whether bytes are counted. If not, {@link #begin} is all that matters. */
  public boolean isSlowed() {
    return !flows.isEmpty();
  }

  /** The most to write at once, for the body to flow evenly. */
  public int step() {
    return step;
  }

  /**
   * Waits until so many more bytes may be written. They have yet to be {@linkplain #count counted}.
   */
  public void await(int bytes) throws IOException {
    begin();
    for (int left = bytes; left > 0; left -= step) {
      for (BandwidthLimiter.Flow flow : flows) {
        if (!flow.send(Math.min(left, step))) {
          throw new InterruptedIOException(
              "the response was stopped while it waited for bandwidth");
        }
      }
    }
  }

  /** A stream that tells this of all that goes through it. */
  public OutputStream watch(OutputStream stream) {
    return new FilterOutputStream(stream) {
      @Override
      public void write(int b) throws IOException {
        await(1);
        count(1);
        out.write(b);
      }

      @Override
      public void write(byte[] bytes, int offset, int size) throws IOException {
        for (int done = 0, now; done < size; done += now) {
          now = Math.min(size - done, step);
          await(now);
          count(now);
          out.write(bytes, offset + done, now);
        }
      }

      @Override
      public void flush() throws IOException {
        begin();
        count(0);
        out.flush();
      }

      @Override
      public void close() throws IOException {
        beforeLastByte();
        out.close(); // without the flush, after which a container cannot set the length
      }
    };
  }
}
