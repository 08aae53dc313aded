package dev.weir.jaxrs;

import static java.util.Objects.requireNonNull;

import dev.weir.http.Reply;
import dev.weir.spi.Exchange;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.annotation.Annotation;
import java.util.List;

/** Writes what Weir has decided to a JAX-RS response. */
final class Responses {
  private Responses() {}

  /** The entity of a cached response. */
  static final class Replay implements StreamingOutput {
    private final Reply reply;

    private Replay(Reply reply) {
      this.reply = reply;
    }

    @Override
    public void write(OutputStream out) throws IOException {
      reply.writeBody(out);
    }
  }

  /**
   * The exchange's reply. A replay is empty until {@link #replace}, since the application's
   * response filters have already worked on it once.
   */
  static Response of(Exchange exchange) {
    Reply reply = requireNonNull(exchange.reply());
    return reply.isReplay() ? Response.ok().build() : of(reply);
  }

  static Response of(Reply reply) {
    Response.ResponseBuilder response = Response.status(reply.status());
    reply.headers().forEach(header -> response.header(header.getKey(), header.getValue()));
    // An error without an entity would bring the container's page.
    if (reply.isReplay() || reply.contentType() != null || reply.status() >= 400) {
      response
          .type(reply.contentType())
          .entity(reply.isReplay() ? new Replay(reply) : reply.body());
    }
    return response.build();
  }

  /** Puts the exchange's reply in the place of another answer. */
  static void replace(ContainerResponseContext response, Exchange exchange) {
    Reply reply = requireNonNull(exchange.reply());
    Response answer = of(reply);
    MultivaluedMap<String, Object> headers = response.getHeaders();
    List.copyOf(headers.keySet()).stream().filter(Reply::isOfAnAnswer).forEach(headers::remove);
    response.setEntity(answer.getEntity(), new Annotation[0], answer.getMediaType());
    response.setStatus(reply.status());
    if (!reply.isReplay()) {
      headers.putAll(answer.getHeaders());
      return;
    }
    reply.writeHeaders(headers::putSingle, headers::add);
    if (reply.contentType() != null) {
      headers.putSingle("Content-Type", reply.contentType());
    }
    headers.putSingle("Content-Length", reply.contentLength());
  }

  /** Sets Weir's headers. Runtimes differ in how they merge theirs with a servlet filter's. */
  static void describe(
      RestExchange rest, ContainerRequestContext request, MultivaluedMap<String, Object> headers) {
    ServerRequest.OuterHeaders outer = rest.view().server().outerHeaders();
    String written =
        rest.exchange()
            .writeHeaders(outer == null || rest.isOutermost() ? headers::putSingle : outer::set);
    if (written == null || request.getHeaders().getFirst("Origin") == null) {
      return;
    }
    List<Object> exposed = headers.get(Exchange.EXPOSE_HEADER);
    if (outer != null && exposed == null) {
      outer.addOnce(Exchange.EXPOSE_HEADER, Exchange.EXPOSED);
    } else if (exposed == null || !exposed.contains(Exchange.EXPOSED)) {
      headers.add(Exchange.EXPOSE_HEADER, Exchange.EXPOSED);
    }
  }
}
