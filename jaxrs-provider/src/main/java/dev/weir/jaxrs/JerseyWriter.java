package dev.weir.jaxrs;

import static java.util.Objects.requireNonNull;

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
 * Finishes an exchange when Jersey hands the response back to the server. Jersey's own events come
 * too early for chunked output and SSE.
 *
 * <p>When a client has gone, Jersey may never hand it back, nor complete a suspended request. So
 * that ending is reported from here even behind a servlet filter, which would wait for ever.
 */
final class JerseyWriter implements ContainerResponseWriter {
  private final ContainerResponseWriter writer;
  private final RestExchange rest;
  private volatile boolean isSuspended;
  private volatile boolean hasBegun;
  private volatile boolean hasFailed;
  private volatile int status;
  private volatile boolean isReplaced;

  JerseyWriter(ContainerResponseWriter writer, RestExchange rest) {
    this.writer = writer;
    this.rest = rest;
  }

  @Override
  public void commit() {
    if (isReplaced) {
      return;
    }
    try {
      rest.exchange().beforeLastByte();
      // Without a head, the server has ended the request, and Jersey would wait for one for ever.
      if (hasBegun || hasFailed || !isSuspended) {
        writer.commit();
      }
    } finally {
      rest.sendsStatus(status);
      if (rest.isOutermost()) {
        rest.finish();
      }
    }
  }

  @Override
  public void failure(Throwable error) {
    hasFailed = true;
    try {
      if (!hasBegun && rest.fallBack(Outcome.thrown(error)) && rest.takeReply()) {
        sendFallback();
      } else if (!isReplaced) {
        rest.exchange().beforeLastByte();
        if (!hasBegun) {
          rest.sendsStatus(500);
        }
        writer.failure(error);
      }
    } finally {
      fail(error);
    }
  }

  /** Jersey gives an unmapped exception to the server before any response filter has seen it. */
  private void sendFallback() {
    isReplaced = true;

    Reply reply = requireNonNull(rest.exchange().reply());
    var request = (ContainerRequest) rest.view().request();
    var response = new ContainerResponse(request, Responses.of(reply));
    Responses.describe(rest, request, response.getHeaders());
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
    if (rest.isOutermost() || isSuspended) {
      rest.exchange().finish(Outcome.thrown(error));
    }
  }

  @Override
  public @Nullable OutputStream writeResponseStatusAndHeaders(
      long contentLength, ContainerResponse response) {
    if (isReplaced) {
      return OutputStream.nullOutputStream();
    }
    hasBegun = true;
    status = response.getStatus();
    boolean isHead = rest.exchange().holdsAnything() && rest.view().method().equals("HEAD");
    if (isHead || contentLength == 0) {
      rest.exchange().beforeLastByte();
    }
    OutputStream body = writer.writeResponseStatusAndHeaders(contentLength, response);
    if (body != null && isHead && response.isChunked()) {
      sendHead(body);
    }
    return body == null ? null : rest.watchClient(body, this::fail);
  }

  /** Jersey drops a HEAD's flushes with its bytes, so the head of a stream would never be sent. */
  private void sendHead(OutputStream body) {
    try {
      body.flush();
    } catch (IOException e) {
      // The client has gone, and its slots come back all the same.
    }
    rest.sendHead();
  }

  @Override
  public boolean suspend(long timeOut, TimeUnit unit, TimeoutHandler handler) {
    isSuspended = true;
    rest.view().server().whenDestroyed(this::blameCallerIfUnanswered);
    return writer.suspend(timeOut, unit, handler);
  }

  /** The work goes on, and will fail when it tries to answer. */
  private void blameCallerIfUnanswered() {
    if (!hasBegun && !hasFailed) {
      rest.exchange().blameCaller();
    }
  }

  @Override
  public void setSuspendTimeout(long timeOut, TimeUnit unit) {
    writer.setSuspendTimeout(timeOut, unit);
  }

  @Override
  public boolean enableResponseBuffering() {
    return writer.enableResponseBuffering();
  }
}
