package dev.weir.jaxrs;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Passage;
import dev.weir.http.Reply;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import java.lang.annotation.Annotation;
import java.util.List;

/** Writes what Weir has decided to a JAX-RS response. */
final class Responses {
  private Responses() {}

  /** The passage's reply. */
  static Response of(Passage passage) {
    Reply reply = requireNonNull(passage.reply());
    Response.ResponseBuilder response = Response.status(reply.status());
    reply.headers().forEach(header -> response.header(header.getKey(), header.getValue()));
    // An error without an entity would bring the container's page.
    if (reply.contentType() != null || reply.status() >= 400) {
      response.type(reply.contentType()).entity(reply.body());
    }
    return response.build();
  }

  /** Puts the passage's reply in the place of another answer. */
  static void replace(ContainerResponseContext response, Passage passage) {
    Response reply = of(passage);
    MultivaluedMap<String, Object> headers = response.getHeaders();
    List.copyOf(headers.keySet()).stream().filter(Passage::isOfAnAnswer).forEach(headers::remove);
    response.setEntity(reply.getEntity(), new Annotation[0], reply.getMediaType());
    response.setStatus(reply.getStatus());
    headers.putAll(reply.getHeaders());
  }

  /** Sets Weir's headers. Runtimes differ in how they merge theirs with a servlet filter's. */
  static void describe(
      Visit visit, ContainerRequestContext request, ContainerResponseContext response) {
    MultivaluedMap<String, Object> headers = response.getHeaders();
    Connection.OuterHeaders outer = visit.view().connection().outerHeaders();
    String witness =
        visit
            .passage()
            .writeHeaders(outer == null || visit.isOutermost() ? headers::putSingle : outer::set);
    if (witness == null || request.getHeaders().getFirst("Origin") == null) {
      return;
    }
    List<Object> exposed = headers.get(Passage.EXPOSE);
    if (outer != null && exposed == null) {
      if (!outer.get(Passage.EXPOSE).contains(Passage.EXPOSED)) {
        outer.add(Passage.EXPOSE, Passage.EXPOSED);
      }
    } else if (exposed == null || !exposed.contains(Passage.EXPOSED)) {
      headers.add(Passage.EXPOSE, Passage.EXPOSED);
    }
  }
}
