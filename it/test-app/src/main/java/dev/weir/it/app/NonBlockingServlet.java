package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the bytes of a body with one listener for reading and writing, which completes from either
 * side. It tells of each callback that the container has not kept apart from the others. The header
 * Test-Way says where the listener is set and where it reads.
 */
public final class NonBlockingServlet extends HttpServlet {
  /** Tomcat and Jetty run one of these at a time for a request, and none after its end. */
  private static final Set<String> EVENT_LOOPS = Set.of("CoyoteAdapter", "ServletChannel");

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String way = request.getHeader("Test-Way");
    AsyncContext async = request.startAsync();
    if (way.equals("set-after-dispatch") && request.getDispatcherType() == DispatcherType.REQUEST) {
      async.dispatch();
      return;
    }
    async.setTimeout(20_000);
    var counter = new Counter(way, async, request.getInputStream(), response.getOutputStream());
    counter.enter();
    switch (way) {
      case "set-on-thread" -> new Thread(() -> counter.in.setReadListener(counter)).start();
      case "set-on-write" -> {}
      default -> counter.in.setReadListener(counter);
    }
    counter.out.setWriteListener(counter);
    counter.leave();
  }

  private static final class Counter implements ReadListener, WriteListener {
    private final AtomicInteger running = new AtomicInteger();
    private final String way;
    private final AsyncContext async;
    private final ServletInputStream in;
    private final ServletOutputStream out;
    private volatile String faults = "";
    private long bytes;
    private boolean hasData;
    private boolean mayWrite;
    private boolean isRead;

    Counter(String way, AsyncContext async, ServletInputStream in, ServletOutputStream out) {
      this.way = way;
      this.async = async;
      this.in = in;
      this.out = out;
    }

    @Override
    public void onDataAvailable() {
      enter();
      hasData = true;
      if (way.equals("read-on-thread")) {
        new Thread(this::read).start();
      } else if (mayWrite || !way.equals("read-on-write")) {
        read();
      }
      leave();
    }

    private void read() {
      byte[] buffer = new byte[512];
      try {
        for (int count = 0; count >= 0 && in.isReady(); ) {
          count = count(buffer);
        }
      } catch (IOException | IllegalStateException e) {
        faults = ", " + e; // Unless Tomcat has ended the request right after the last byte.
      }
    }

    /** Tomcat may tell of the end as soon as another thread's read has taken the last byte. */
    private synchronized int count(byte[] buffer) throws IOException {
      int count = in.read(buffer);
      bytes += Math.max(0, count);
      return count;
    }

    @Override
    public void onAllDataRead() throws IOException {
      enter();
      isRead = true;
      if (out.isReady()) {
        answer();
      }
      leave();
    }

    @Override
    public void onWritePossible() throws IOException {
      enter();
      mayWrite = true;
      if (isRead) {
        answer();
      } else if (way.equals("set-on-write")) {
        in.setReadListener(this);
      } else if (way.equals("read-on-write") && hasData) {
        read();
      }
      leave();
    }

    private synchronized void answer() throws IOException {
      out.write((bytes + " bytes" + faults).getBytes(UTF_8));
      async.complete();
    }

    @Override
    public void onError(Throwable thrown) {
      async.complete();
    }

    private void enter() {
      if (running.incrementAndGet() > 1) {
        faults = ", beside another callback";
      } else if (!StackWalker.getInstance().walk(all -> all.anyMatch(Counter::isEventLoop))) {
        faults = ", not called by the container";
      }
    }

    private static boolean isEventLoop(StackWalker.StackFrame frame) {
      String name = frame.getClassName();
      return EVENT_LOOPS.contains(name.substring(name.lastIndexOf('.') + 1));
    }

    private void leave() {
      running.decrementAndGet();
    }
  }
}
