package dev.weir.engine;

import dev.weir.breaker.Ticket;
import dev.weir.rate.Bandwidth;
import dev.weir.rule.Mode;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What rules need to know of a response's body: when it begins, and each byte before it goes. */
public final class Body {
  private final List<Ticket> tickets;
  private final List<Bandwidth.Flow> flows;
  private final int step;
  private boolean hasBegun;

  private Body(List<Ticket> tickets, List<Bandwidth.Flow> flows) {
    this.tickets = tickets;
    this.flows = flows;
    this.step = flows.stream().mapToInt(Bandwidth.Flow::step).min().orElse(Integer.MAX_VALUE);
  }

  /** For those of the demands' tickets and flows that no other body watches; null for none. */
  static @Nullable Body claim(Demands demands) {
    List<Ticket> tickets = new ArrayList<>(0);
    List<Bandwidth.Flow> flows = new ArrayList<>(0);
    for (Demand demand : demands) {
      Hold hold = demand.hold;
      if (hold != null) {
        if (!hold.isTicketWatched && hold.ticket != null && hold.ticket.isTimed()) {
          tickets.add(hold.ticket);
        }
        if (!hold.isFlowWatched && hold.flow != null && demand.mode() == Mode.ENFORCE) {
          flows.add(hold.flow);
        }
        hold.isTicketWatched = true;
        hold.isFlowWatched = true;
      }
    }
    return tickets.isEmpty() && flows.isEmpty() ? null : new Body(tickets, flows);
  }

  /** The application has its answer. */
  public void begin() {
    if (!hasBegun) {
      hasBegun = true;
      tickets.forEach(Ticket::answering);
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

  /** Waits until so many more bytes may be written. */
  public void await(int bytes) throws IOException {
    begin();
    for (int left = bytes; left > 0; left -= step) {
      for (Bandwidth.Flow flow : flows) {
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
        out.write(b);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0, now; done < length; done += now) {
          now = Math.min(length - done, step);
          await(now);
          out.write(bytes, offset + done, now);
        }
      }

      @Override
      public void flush() throws IOException {
        begin();
        out.flush();
      }

      @Override
      public void close() throws IOException {
        out.close(); // without the flush, after which a container cannot set the length
      }
    };
  }
}
