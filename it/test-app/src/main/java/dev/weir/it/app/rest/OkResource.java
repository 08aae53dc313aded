package dev.weir.it.app.rest;

import dev.weir.jaxrs.WeirFeature;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.Providers;

/** Answers any path with "ok" or "degraded", followed by the request's body. */
@Path("{any:.*}")
public class OkResource {
  @SuppressWarnings("NullAway.Init")
  @Context
  private HttpHeaders headers;

  @GET
  public Response get(@Context Providers providers) {
    return post(providers, "");
  }

  @POST
  public Response post(@Context Providers providers, String body) {
    if (headers.getHeaderString("Test-Count") != null) {
      WeirFeature.count(providers);
    }
    String status = headers.getHeaderString("Test-Status");
    return Response.ok((WeirFeature.isDegraded(providers) ? "degraded" : "ok") + body, "text/plain")
        .status(status == null ? 200 : Integer.parseInt(status))
        .build();
  }

  @DELETE
  public Response delete(@Context Providers providers) {
    return get(providers);
  }

  @OPTIONS
  public Response options(@Context Providers providers) {
    return get(providers);
  }
}
