package dev.weir.servlet;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.ResponseCapture;
import dev.weir.http.Reply;
import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.ServletRequestView;
import dev.weir.servlet.support.ServletResponses;
import dev.weir.spi.Outcome;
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
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/**
 * A response that a {@link ResponseCapture} copies and stands in for. It writes through, and holds
 * nothing back. A 5xx is replaced at the last moment, when the application writes or ends, since it
 * may still change its status before that.
 */
final class BackedResponse extends NotedResponse {
  private final ResponseCapture backup;
  private final HttpExchange exchange;
  private final BackedRequest request;
  private final DispatcherType dispatch;

  /** Set by a filter in front that will compress whatever it is given. */
  private final @Nullable String encodingInFront;

  private @Nullable BackedStream stream;
  private @Nullable BackedWriter writer;
  private @Nullable Writer encoder;
  private boolean hasBegun;
  private boolean isClosed;
  private boolean isNonBlocking;
  private boolean wasForwarded;
  private volatile int failure;

  BackedResponse(
      HttpServletRequest request,
      HttpServletResponse response,
      ResponseCapture backup,
      HttpExchange exchange) {
    super(response, backup.isCopying());
    this.backup = backup;
    this.exchange = exchange;
    this.request = new BackedRequest(request, this);
    this.dispatch = request.getDispatcherType();
    this.encodingInFront = response.getHeader("Content-Encoding");
  }

  /** The one among a response's wrappers that an earlier dispatch has put there, if any. */
  static @Nullable BackedResponse within(ServletResponse response) {
    ServletResponse layer = response;
    while (!(layer instanceof BackedResponse) && layer instanceof ServletResponseWrapper wrapper) {
      layer = wrapper.getResponse();
    }
    return layer instanceof BackedResponse backed ? backed : null;
  }

  /** Runs the rest of the chain, and keeps its response once that has ended. */
  void serve(FilterChain chain) throws IOException, ServletException {
    guard(chain, request, this);
    if (!request.isAsyncStarted()) {
      keep();
    } else if (backup.wantsHead()) {
      see(request);
      exchange.tracker().onEnd(this::keepIfAnswered);
      // Jetty tells of the end only when the client has the response.
      FinalHeaders.whenKnown(request, this, () -> backup.check(getStatus()));
    }
  }

  /** Runs one dispatch. An exception that Weir has answered for goes no further. */
  void guard(FilterChain chain, ServletRequest itsRequest, ServletResponse itsResponse)
      throws IOException, ServletException {
    try {
      chain.doFilter(itsRequest, itsResponse);
      if (!itsRequest.isAsyncStarted()) {
        standInIfFailed();
      }
    } catch (IOException | ServletException | RuntimeException e) {
      if (!answerFor(e)) {
        throw e;
      }
      request.completeIfAsync();
    }
  }

  /** Whether a stand-in has been sent, now or before. If so, the exception has been logged. */
  boolean answerFor(Throwable thrown) throws IOException {
    standIn(Outcome.thrown(thrown));
    if (isReplaced()) {
      ResponseCapture.log(thrown);
    }
    return isReplaced();
  }

  /** Whether the application's output is to be dropped, since a stand-in has been sent. */
  boolean standInIfFailed() throws IOException {
    if (failure != 0) {
      standIn(Outcome.of(failure));
    }
    return isReplaced();
  }

  /** A non-blocking response may be in the middle of a write, which nothing can take back. */
  void standIn(Outcome outcome) throws IOException {
    backup.giveUp();
    if (isReplaced() || isNonBlocking || isCommitted()) {
      return;
    }
    Reply reply = backup.standIn(outcome);
    if (reply != null) {
      failure = Math.max(outcome.status(), SC_INTERNAL_SERVER_ERROR);
      HttpServletResponse below = replace();
      ServletResponses.startOver(below);
      if (encodingInFront != null) {
        below.setHeader("Content-Encoding", encodingInFront);
      }
      ServletResponses.write(exchange, reply, request, below);
      below.flushBuffer();
    }
  }

  /**
   * Comes before each step that may send something, so that a page is dropped before the client
   * hears that it is gone. Says whether to take the step, or a stand-in has been sent.
   */
  boolean beforeOutput() throws IOException {
    begin();
    return !standInIfFailed();
  }

  private void begin() {
    if (!hasBegun && backup.wantsHead()) {
      hasBegun = true;
      backup.check(head());
    }
  }

  /** Whether the bytes that are being written are to be copied. */
  boolean wantsBytes() {
    begin();
    if (isClosed || !backup.isCopying()) {
      return false;
    }
    // Tomcat drops what is written after a forward, and shows no more of that than this.
    DispatcherType now = request.getDispatcherType();
    wasForwarded |= now == DispatcherType.FORWARD && dispatch != now;
    if (wasForwarded && now == dispatch && !request.isAsyncStarted()) {
      backup.giveUp();
    }
    return backup.isCopying();
  }

  ResponseCapture backup() {
    return backup;
  }

  /** Takes the text of all writers to the copy. */
  Writer encoder() throws IOException {
    if (encoder == null) {
      encoder = new OutputStreamWriter(backup.sink(), getCharacterEncoding());
    }
    return encoder;
  }

  private void closeEncoder() {
    try {
      if (encoder != null) {
        encoder.close();
      }
    } catch (IOException e) {
      backup.giveUp();
    }
    encoder = null;
  }

  void closed() {
    isClosed = true;
  }

  void goNonBlocking() {
    isNonBlocking = true;
  }

  /** Notes who the caller is by now, while the request can still be asked. */
  void see(HttpServletRequest shown) {
    exchange.tracker().see(new ServletRequestView(shown, this));
  }

  private void keepIfAnswered(Outcome outcome) {
    if (outcome.status() == SC_OK) {
      keep();
    }
  }

  private void keep() {
    if (!backup.wantsHead()) {
      return;
    }
    closeEncoder();
    see(request);
    if (hasLostEncoding()) {
      backup.giveUp();
    }
    // A filter in front may yet add no-store or a cookie.
    backup.awaitHead();
    Runnable keep = () -> backup.keep(head());
    if (!backup.isCopying() || !FinalHeaders.whenKnown(request, this, keep)) {
      keep.run();
    }
  }

  @Override
  public int getStatus() {
    return isReplaced() ? failure : super.getStatus();
  }

  @Override
  public void setStatus(int status) {
    if (isReplaced()) {
      return;
    }
    super.setStatus(status);
    boolean isFailure = status >= SC_INTERNAL_SERVER_ERROR;
    if (isFailure && hasBegun) {
      backup.giveUp(); // even where it is too late for the client to hear
    }
    // Not the argument, which an include ignores.
    int now = super.getStatus();
    failure = now >= SC_INTERNAL_SERVER_ERROR ? now : 0;
    if (hasBegun) {
      backup.check(now);
    }
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    backup.check(SC_FOUND);
    super.sendRedirect(location);
  }

  @Override
  public void sendError(int status) throws IOException {
    if (!standInForError(status)) {
      super.sendError(status);
    }
  }

  @Override
  public void sendError(int status, @Nullable String message) throws IOException {
    if (!standInForError(status)) {
      super.sendError(status, message);
    }
  }

  private boolean standInForError(int status) throws IOException {
    backup.giveUp();
    failure = isReplaced() ? failure : 0;
    if (status >= SC_INTERNAL_SERVER_ERROR
        && request.getDispatcherType() != DispatcherType.INCLUDE) {
      standIn(Outcome.of(status));
    }
    return isReplaced();
  }

  @Override
  public void flushBuffer() throws IOException {
    if (!beforeOutput()) {
      return;
    }
    try {
      super.flushBuffer();
    } catch (IOException e) {
      backup.giveUp();
      throw e;
    }
  }

  @Override
  public void reset() {
    if (!isReplaced()) {
      super.reset();
      failure = 0;
      restart();
      writer = null; // which may have been closed
    }
  }

  @Override
  public void resetBuffer() {
    if (!isReplaced()) {
      super.resetBuffer();
      restart();
    }
  }

  private void restart() {
    closeEncoder();
    backup.restart();
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream target = super.getOutputStream();
    if (stream == null || stream.target != target) {
      stream = new BackedStream(target, this);
    }
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (isReplaced()) {
      return new PrintWriter(Writer.nullWriter());
    }
    PrintWriter target = super.getWriter();
    if (writer == null || writer.target != target) {
      writer = new BackedWriter(target, this);
    }
    return writer.printer;
  }
}
