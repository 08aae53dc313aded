package dev.weir.servlet;

import dev.weir.http.Reply;
import dev.weir.servlet.support.AsyncRequestWrapper;
import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ResponseListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Shows the application's response to a {@link ResponseListener}, and sends the fallback if the
 * application fails. It writes through, and holds nothing back. A 5xx is replaced at the last
 * moment, when the application writes or ends, since it may still change its status before that.
 */
final class WatchedResponse extends HeadRecordingResponse {
  interface Step {
    void run() throws IOException;
  }

  final ResponseListener listener;
  final Consumer<IOException> onFailedWrite;
  boolean isClosed;
  boolean isNonBlocking;

  private final HttpServletRequest request;
  private final DispatcherType dispatch;

  /** Set by a filter in front that will compress whatever it is given. */
  private final @Nullable String encodingInFront;

  /** Null unless this response may be replaced. */
  private @Nullable FallbackRequest fallbackRequest;

  private @Nullable WatchedStream stream;
  private @Nullable WatchedWriter writer;
  private boolean wasForwarded;
  private volatile @Nullable IOException failedWrite;

  /** The 5xx that the application has set, or 0. */
  private volatile int failure;

  WatchedResponse(
      HttpServletRequest request,
      HttpServletResponse response,
      Exchange exchange,
      ResponseListener listener) {
    super(response, exchange, new RecordedHead(response, listener));
    this.listener = listener;
    this.request = request;
    this.dispatch = request.getDispatcherType();
    this.onFailedWrite = AsyncEnd.onFailedWrite(request, exchange);
    this.encodingInFront = listener.hasFallback() ? response.getHeader("Content-Encoding") : null;
  }

  /** Another wrapper for the same listener, which is never replaced. */
  WatchedResponse(WatchedResponse first, HttpServletResponse response) {
    super(response, first.exchange, first.head);
    this.listener = first.listener;
    this.request = first.request;
    this.dispatch = first.dispatch;
    this.onFailedWrite = first.onFailedWrite;
    this.encodingInFront = null;
  }

  /** The first of a response's wrappers that has a fallback, if any. */
  static @Nullable WatchedResponse withFallback(ServletResponse response) {
    ServletResponse layer = response;
    for (; layer instanceof ServletResponseWrapper wrapper; layer = wrapper.getResponse()) {
      if (layer instanceof WatchedResponse watched && watched.fallbackRequest != null) {
        return watched;
      }
    }
    return null;
  }

  /** Runs the rest of the chain, with the request wrapped only as far as the listener needs. */
  @SuppressWarnings("ReferenceEquality")
  void serve(FilterChain chain) throws IOException, ServletException {
    try {
      wrapAndServe(chain);
    } catch (IOException | ServletException | RuntimeException e) {
      // Weir stops a HEAD's endless body with a failed write, which the container would log each
      // time.
      boolean isHeadSent =
          request.getMethod().equals("HEAD") && isCommitted() && !request.isAsyncStarted();
      if (!isHeadSent || !Outcome.hasCause(e, cause -> cause == failedWrite)) {
        throw e;
      }
    }
  }

  private void wrapAndServe(FilterChain chain) throws IOException, ServletException {
    HttpServletRequest timed = listener.isTimed() ? new AsyncRequestWrapper(request, this) : null;
    if (!listener.hasFallback()) {
      chain.doFilter(timed != null ? timed : new AsyncWatchedRequest(request, this), this);
      return;
    }
    fallbackRequest = new FallbackRequest(timed != null ? timed : request, this);
    guard(chain, fallbackRequest, this);
    head.whenFinal = this::whenHeadIsFinal;
    if (request.isAsyncStarted()) {
      recheckCaller(request);
      // Jetty tells of the end only when the client has the response.
      FinalHeaders.whenKnown(request, this, () -> listener.onHead(head));
    } else {
      head.beforeOutput();
      listener.onBodyEnd();
    }
  }

  /** A filter in front may yet add no-store or a cookie. */
  private void whenHeadIsFinal(Runnable action) {
    recheckCaller(request);
    if (!listener.isCopying() || !FinalHeaders.whenKnown(request, this, action)) {
      action.run();
    }
  }

  /** Shows the caches who the caller is by now, while the request can still be asked. */
  void recheckCaller(HttpServletRequest shown) {
    exchange.resume(new ServletRequestView(shown, this), Phase.BEFORE_SIGN_IN);
  }

  /** Runs one dispatch. An exception that a fallback has answered goes no further. */
  void guard(FilterChain chain, ServletRequest itsRequest, ServletResponse itsResponse)
      throws IOException, ServletException {
    try {
      chain.doFilter(itsRequest, itsResponse);
      if (!itsRequest.isAsyncStarted()) {
        replaceIfFailed();
      }
    } catch (IOException | ServletException | RuntimeException e) {
      if (fallbackRequest == null || !replace(Outcome.thrown(e))) {
        throw e;
      }
      fallbackRequest.completeIfAsync();
    }
  }

  /** As {@link #replace}, if the application has set a 5xx. */
  boolean replaceIfFailed() throws IOException {
    return failure != 0 ? replace(Outcome.of(failure)) : isReplaced;
  }

  /**
   * Sends the fallback if there is one, and returns whether that has been done, now or before. A
   * non-blocking response may be in the middle of a write, which nothing can take back.
   */
  boolean replace(Outcome outcome) throws IOException {
    listener.discardCopy(null);
    boolean isPossible = fallbackRequest != null && !isNonBlocking && !isCommitted();
    Reply reply = isPossible ? listener.onFailure(outcome) : null;
    if (reply != null) {
      failure = Math.max(outcome.status(), SC_INTERNAL_SERVER_ERROR);
      isReplaced = true;
      var below = new WatchedResponse(this, (HttpServletResponse) getResponse());
      ServletResponses.startOver(below);
      if (encodingInFront != null) {
        below.setHeader("Content-Encoding", encodingInFront);
      }
      ServletResponses.write(exchange, reply, request, below);
      below.flushBuffer();
    }
    return isReplaced;
  }

  /** Comes before each step that may send something. False if a fallback is sent in its place. */
  boolean beforeOutput() throws IOException {
    if (!replaceIfFailed()) {
      head.beforeOutput();
    }
    return !isReplaced;
  }

  /**
   * The same for a write. Tomcat drops one after a forward, and shows no more of that than this.
   */
  boolean beforeWrite() throws IOException {
    if (!isClosed && listener.isCopying()) {
      DispatcherType now = request.getDispatcherType();
      wasForwarded |= now == DispatcherType.FORWARD && dispatch != now;
      if (wasForwarded && now == dispatch && !request.isAsyncStarted()) {
        listener.discardCopy(null);
      }
    }
    return beforeOutput();
  }

  /** Takes a step that tells the application if it fails, as a writer's do not. */
  void send(Step step) throws IOException {
    if (beforeOutput()) {
      try {
        step.run();
      } catch (IOException e) {
        failedWrite = e;
        onFailedWrite.accept(e);
        throw e;
      }
    }
  }

  void write(Step step) throws IOException {
    if (beforeWrite()) {
      send(step);
    }
  }

  @Override
  public int getStatus() {
    return isReplaced ? failure : super.getStatus();
  }

  @Override
  public void setStatus(int status) {
    if (isReplaced) {
      return;
    }
    super.setStatus(status);
    if (status >= SC_INTERNAL_SERVER_ERROR && head.hasOutput()) {
      listener.discardCopy(null); // even where it is too late for the client to hear
    }
    // Not the argument, which an include ignores.
    int now = super.getStatus();
    failure = now >= SC_INTERNAL_SERVER_ERROR ? now : 0;
    head.changed();
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    if (!isReplaced) {
      head.beforeRedirect();
      exchange.beforeLastByte();
      super.sendRedirect(location);
    }
  }

  @Override
  public void sendError(int status) throws IOException {
    sendError(status, () -> super.sendError(status));
  }

  @Override
  public void sendError(int status, @Nullable String message) throws IOException {
    sendError(status, () -> super.sendError(status, message));
  }

  private void sendError(int status, Step step) throws IOException {
    listener.discardCopy(null);
    failure = isReplaced ? failure : 0;
    if (status >= SC_INTERNAL_SERVER_ERROR
        && request.getDispatcherType() != DispatcherType.INCLUDE) {
      replace(Outcome.of(status));
    }
    if (!isReplaced) {
      exchange.beforeLastByte();
      step.run();
    }
  }

  @Override
  public void flushBuffer() throws IOException {
    send(() -> WatchedStream.inOneStep(listener, 0, super::flushBuffer).flush());
  }

  @Override
  public void reset() {
    if (!isReplaced) {
      super.reset();
      head.reset();
      listener.onReset();
      failure = 0;
      writer = null; // which may have been closed
    }
  }

  @Override
  public void resetBuffer() {
    if (!isReplaced) {
      super.resetBuffer();
      listener.onReset();
    }
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream target = super.getOutputStream();
    if (stream == null || stream.target != target) {
      stream = new WatchedStream(target, this);
    }
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (isReplaced) {
      return new PrintWriter(Writer.nullWriter());
    }
    PrintWriter target = super.getWriter();
    if (writer == null || writer.target != target) {
      writer = new WatchedWriter(target, this);
    }
    return writer;
  }
}
