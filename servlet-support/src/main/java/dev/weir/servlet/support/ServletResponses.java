package dev.weir.servlet.support;

import dev.weir.http.Reply;
import dev.weir.spi.Exchange;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes what Weir has decided to a servlet response. */
public final class ServletResponses {
  private ServletResponses() {}

  /** Sets Weir's headers, and returns the name of one of them if there are any. */
  public static @Nullable String describe(
      Exchange exchange, HttpServletRequest request, HttpServletResponse response) {
    String written = exchange.writeHeaders(response::setHeader);
    if (written != null
        && request.getHeader("Origin") != null
        && !response.getHeaders(Exchange.EXPOSE_HEADER).contains(Exchange.EXPOSED)) {
      response.addHeader(Exchange.EXPOSE_HEADER, Exchange.EXPOSED);
    }
    return written;
  }

  /** Sets the headers again if the application has reset the response, and it is not too late. */
  public static void restore(
      @Nullable String written,
      Exchange exchange,
      HttpServletRequest request,
      HttpServletResponse response) {
    if (written != null
        && !request.isAsyncStarted()
        && !response.isCommitted()
        && !response.containsHeader(written)) {
      describe(exchange, request, response);
    }
  }

  /** Answers in the application's place. Not by sendError, which brings the container's page. */
  public static void send(
      Exchange exchange, Reply reply, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (response.isCommitted()) {
      return;
    }
    if (response.containsHeader(Exchange.FALLBACK_HEADER) // of an earlier "proceed"
        || request.getDispatcherType() != DispatcherType.REQUEST
        || hasGivenWriter(response)) {
      startOver(response);
    }
    RefusedUpload.dropRest(request, response);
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
  public static void write(
      Exchange exchange, Reply reply, HttpServletRequest request, HttpServletResponse response)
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
  public static void startOver(HttpServletResponse response) {
    reset(response, Reply::isOfAnAnswer);
  }

  /**
   * Resets a response, and puts back the headers that are not to be dropped. That is the one
   * portable way to take a header off.
   */
  public static void reset(HttpServletResponse response, Predicate<String> isDropped) {
    Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : response.getHeaderNames()) {
      if (!isDropped.test(name)) {
        kept.put(name, List.copyOf(response.getHeaders(name)));
      }
    }
    response.reset();
    kept.forEach(
        (name, lines) -> {
          for (String line : lines) {
            if (!response.getHeaders(name).contains(line)) { // Jetty keeps some by itself.
              response.addHeader(name, line);
            }
          }
        });
  }

  /** The container's own response, below all wrappers. */
  public static HttpServletResponse innermost(HttpServletResponse response) {
    HttpServletResponse layer = response;
    while (layer instanceof ServletResponseWrapper wrapper
        && wrapper.getResponse() instanceof HttpServletResponse below) {
      layer = below;
    }
    return layer;
  }
}
