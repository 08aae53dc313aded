package dev.weir.jaxrs;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.ResponseCapture;
import dev.weir.http.Reply;
import dev.weir.spi.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ContainerResponse;
import org.glassfish.jersey.server.spi.ContainerResponseWriter;
import org.jspecify.annotations.Nullable;

/**
 * Finishes a visit when Jersey hands the response back to the server. Jersey's own events come too
 * early for chunked output and SSE.
 *
 * <p>When a client has gone, Jersey may never hand it back, nor complete a suspended request. So
 * that ending is reported from here even behind a servlet filter, which would wait for ever.
 */
final class JerseyWriter implements ContainerResponseWriter {
  private final ContainerResponseWriter writer;
  private final Visit visit;
  private volatile boolean isSuspended;
  private volatile boolean hasBegun;
  private volatile int status;
  private volatile boolean hasStoodIn;

  JerseyWriter(ContainerResponseWriter writer, Visit visit) {
    this.writer = writer;
    this.visit = visit;
  }

  @Override
  public void commit() {
    if (hasStoodIn) {
      return;
    }
    try {
      visit.exchange().tracker().beforeLastByte();
      writer.commit();
    } finally {
      visit.sendsStatus(status);
      if (visit.isOutermost()) {
        visit.finish();
      }
    }
  }

  @Override
  public void failure(Throwable error) {
    try {
      if (!hasBegun && visit.standIn(Outcome.thrown(error)) && visit.takeReply()) {
        standIn(error);
      } else if (!hasStoodIn) {
        visit.exchange().tracker().beforeLastByte();
        if (!hasBegun) {
          visit.sendsStatus(500);
        }
        writer.failure(error);
      }
    } finally {
      fail(error);
    }
  }

  /** Jersey gives an unmapped exception to the server before any response filter has seen it. */
  private void standIn(Throwable error) {
    hasStoodIn = true;
    ResponseCapture.log(error);
    Reply reply = requireNonNull(visit.exchange().reply());
    var request = (ContainerRequest) visit.view().request();
    var response = new ContainerResponse(request, Responses.of(reply));
    Responses.describe(visit, request, response.getHeaders());
    try {
      OutputStream body = writer.writeResponseStatusAndHeaders(reply.contentLength(), response);
      if (body != null && !request.getMethod().equals("HEAD")) {
        reply.writeBody(body);
      }
    } catch (IOException e) {
      // The client has gone, and the response must still be handed back.
    }
    writer.commit();
  }

  private void fail(Throwable error) {
    if (visit.isOutermost() || isSuspended) {
      visit.exchange().tracker().finish(Outcome.thrown(error));
    }
  }

  @Override
  public @Nullable OutputStream writeResponseStatusAndHeaders(
      long contentLength, ContainerResponse response) {
    if (hasStoodIn) {
      return OutputStream.nullOutputStream();
    }
    hasBegun = true;
    status = response.getStatus();
    if (visit.exchange().tracker().isHead() || contentLength == 0) {
      visit.exchange().tracker().beforeLastByte();
    }
    OutputStream body = writer.writeResponseStatusAndHeaders(contentLength, response);
    if (body != null && visit.exchange().tracker().isHead() && response.isChunked()) {
      sendHead(body);
    }
    return body == null ? null : new Body(body);
  }

  /** Jersey drops a HEAD's flushes with its bytes, so the head of a stream would never be sent. */
  private void sendHead(OutputStream body) {
    try {
      body.flush();
    } catch (IOException e) {
      // The client has gone, and its slots come back all the same.
    }
    visit.sendHead(status);
  }

  @Override
  public boolean suspend(long timeOut, TimeUnit unit, TimeoutHandler handler) {
    isSuspended = true;
    return writer.suspend(timeOut, unit, handler);
  }

  @Override
  public void setSuspendTimeout(long timeOut, TimeUnit unit) {
    writer.setSuspendTimeout(timeOut, unit);
  }

  @Override
  public boolean enableResponseBuffering() {
    return writer.enableResponseBuffering();
  }

  /** Notices a client that has gone. */
  private final class Body extends WatchedOutput {
    Body(OutputStream out) {
      super(out);
    }

    @Override
    void watch(Call call) throws IOException {
      try {
        call.run();
      } catch (IOException e) {
        visit.exchange().tracker().cutShort(e);
        if (!visit.isWritingEntity()) {
          visit.loseClient();
          fail(e);
        }
        throw e;
      }
    }
  }
}
