package dev.weir.servlet;

import dev.weir.engine.JettyStream;
import dev.weir.engine.Passage;
import dev.weir.engine.SentStatus;
import dev.weir.http.Outcome;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reports the end of a request whose dispatch has returned to the outermost filter. */
final class Ends {
  private Ends() {}

  static void report(
      Passage passage,
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Throwable thrown) {
    if (!passage.needsEnd()) {
      passage.releaseEnd();
      return;
    }
    try {
      if (thrown != null && Outcome.thrown(thrown).kind() == Outcome.Kind.CLIENT_GONE) {
        keepStatusOfLostClient(passage, response);
      }
      learnStatus(passage, request, response);
      if (request.isAsyncStarted()) {
        request.getAsyncContext().addListener(new Completion(passage, response, thrown));
        watchLastByte(passage, request);
      } else {
        passage.finish(outcome(response, thrown));
      }
    } catch (Throwable e) {
      passage.finish(Outcome.UNKNOWN);
      throw e;
    }
  }

  private static void learnStatus(
      Passage passage, HttpServletRequest request, HttpServletResponse response) {
    SentStatus sent = passage.sentStatus();
    if (sent != null && sent.isOpen()) {
      HttpServletResponse own = Wrappers.innermost(response);
      if (FinalHeaders.whenKnown(request, response, () -> sent.report(own.getStatus()))) {
        sent.expect();
      }
    }
  }

  /**
   * The container's error for a client that has hung up says nothing of what it had tried, so the
   * application's status counts, if there is one yet. Otherwise hanging up would make a guess free.
   */
  private static void keepStatusOfLostClient(Passage passage, HttpServletResponse response) {
    SentStatus sent = passage.sentStatus();
    if (sent != null) {
      HttpServletResponse own = Wrappers.innermost(response);
      int status = own.getStatus();
      if (own.isCommitted() || (status > HttpServletResponse.SC_OK && status < 500)) {
        sent.report(status);
      } else {
        sent.giveUp();
      }
    }
  }

  /** Other containers call their async listeners before they send the last byte. */
  private static void watchLastByte(Passage passage, HttpServletRequest request) {
    ServletRequest own = Wrappers.innermost(request);
    if (passage.holdsAnything() && JettyStream.isJettys(own)) {
      JettyStream.watch(own, () -> {}, passage::beforeLastByte);
    }
  }

  private static Outcome outcome(HttpServletResponse response, @Nullable Throwable thrown) {
    if (thrown == null) {
      return Outcome.of(response.getStatus());
    }
    boolean hasBegun =
        response.isCommitted()
            && response.getStatus() < HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
    return hasBegun ? Outcome.cutShort(thrown) : Outcome.thrown(thrown);
  }

  /** Containers follow a timeout or an error with completion, so only that finishes. */
  private static final class Completion implements AsyncListener {
    private final Passage passage;
    private final HttpServletResponse response;
    private volatile @Nullable Outcome failure;

    Completion(Passage passage, HttpServletResponse response, @Nullable Throwable thrown) {
      this.passage = passage;
      this.response = response;
      this.failure = thrown == null ? null : outcome(response, thrown);
    }

    @Override
    public void onComplete(AsyncEvent event) {
      Outcome failure = this.failure;
      try {
        passage.finish(failure != null ? failure : Outcome.of(response.getStatus()));
      } finally {
        passage.finish(Outcome.UNKNOWN); // if the response could not be asked
      }
    }

    @Override
    public void onError(AsyncEvent event) {
      Throwable thrown = event.getThrowable();
      if (thrown == null || Outcome.hasCause(thrown, IOException.class::isInstance)) {
        keepStatusOfLostClient(passage, response);
      }
      if (failure == null) {
        failure = thrown == null ? Outcome.UNKNOWN : outcome(response, thrown);
      }
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {
      event.getAsyncContext().addListener(this); // Each new cycle drops its listeners.
    }
  }
}
