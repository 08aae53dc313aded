package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Visitor;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One thread's requests through a filter, with no container around it. */
public final class Exchange {
  final FakeRequest request = new FakeRequest();
  final FakeResponse response = new FakeResponse();
  private final Filter filter;
  private boolean passed;
  private FilterChain chain = (in, out) -> passed = true;

  /** Takes a filter that {@link #start} has started. Its chain is empty. */
  public Exchange(Filter filter) {
    this.filter = filter;
  }

  public static Filter start(Filter filter) throws ServletException {
    filter.init(new FakeContainer());
    return filter;
  }

  /** Has the chain answer with this many bytes. */
  public void answerWith(int bytes) {
    byte[] body = new byte[bytes];
    chain =
        (in, out) -> {
          passed = true;
          out.setContentType("application/octet-stream");
          out.getOutputStream().write(body);
        };
  }

  public void askFor(String path) {
    request.path = path;
  }

  /** Returns whether the request reached the chain. */
  public boolean send(String client) {
    request.recycle(client);
    response.reset();
    passed = false;
    try {
      filter.doFilter(request, response, chain);
    } catch (IOException | ServletException e) {
      throw new IllegalStateException(e);
    }
    return passed;
  }

  /** The step that answered the last request, if one did. */
  public @Nullable String fallback() {
    return response.getHeader("Weir-Fallback");
  }

  /** Requests of 10,000 clients in turn, which throw unless they are admitted. */
  public Runnable admissions(int thread, int threads) {
    var visitor = new Visitor();
    visitor.start(Visitor.shuffled(Visitor.addresses(FilterBenchmark.CLIENTS)), thread, threads);
    return () -> {
      if (!send(visitor.nextClient())) {
        throw new IllegalStateException("A request was refused");
      }
    };
  }
}
