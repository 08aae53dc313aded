package dev.weir.servlet;

import dev.weir.engine.AnswerHeaders;
import dev.weir.engine.HttpExchange;
import dev.weir.http.Reply;
import dev.weir.http.Resets;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes what Weir has decided to a servlet response. */
final class Responses {
  private Responses() {}

  /** Sets Weir's headers, and returns the name of one of them if there are any. */
  static @Nullable String describe(
      HttpExchange exchange, HttpServletRequest request, HttpServletResponse response) {
    String witness = exchange.writeHeaders(response::setHeader);
    if (witness != null
        && request.getHeader("Origin") != null
        && !response.getHeaders(AnswerHeaders.EXPOSE).contains(AnswerHeaders.EXPOSED)) {
      response.addHeader(AnswerHeaders.EXPOSE, AnswerHeaders.EXPOSED);
    }
    return witness;
  }

  /** Sets the headers again if the application has reset the response, and it is not too late. */
  static void restore(
      @Nullable String witness,
      HttpExchange exchange,
      HttpServletRequest request,
      HttpServletResponse response) {
    if (witness != null
        && !request.isAsyncStarted()
        && !response.isCommitted()
        && !response.containsHeader(witness)) {
      describe(exchange, request, response);
    }
  }

  /** Answers in the application's place. Not by sendError, which brings the container's page. */
  static void send(
      HttpExchange exchange, Reply reply, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (response.isCommitted()) {
      return;
    }
    if (exchange.hasReplacedAnswer()
        || request.getDispatcherType() != DispatcherType.REQUEST
        || hasGivenWriter(response)) {
      startOver(response);
    }
    write(exchange, reply, request, response);
  }

  private static boolean hasGivenWriter(HttpServletResponse response) throws IOException {
    try {
      response.getOutputStream();
      return false;
    } catch (IllegalStateException e) {
      return true;
    }
  }

  /** The same, on a response that holds no other answer. */
  static void write(
      HttpExchange exchange, Reply reply, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setStatus(reply.status());
    describe(exchange, request, response);
    reply.writeHeaders(response::setHeader, response::addHeader);
    if (reply.contentType() != null) {
      response.setContentType(reply.contentType());
    }
    response.setContentLength(reply.contentLength());
    reply.writeBody(response.getOutputStream());
  }

  /** Drops the answer that was begun, with its writer, and keeps all other headers. */
  static void startOver(HttpServletResponse response) {
    Resets.dropping(
        AnswerHeaders::isOfAnAnswer,
        response.getHeaderNames(),
        response::getHeaders,
        response::reset,
        response::addHeader);
  }
}
