package dev.weir.it.app.rest;

import dev.weir.it.app.Journal;
import dev.weir.it.app.Storefront;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The {@link Storefront} as a resource. */
@Path("/")
public class StorefrontResource {
  @GET
  @Path("{any:.*}")
  public Response get(@Context HttpHeaders headers, @QueryParam("size") @Nullable String size)
      throws IOException {
    return begin(headers)
        .entity(Storefront.page(headers.getHeaderString(Journal.HEADER), size))
        .build();
  }

  @GET
  @Path("{any}/async")
  public void getLater(
      @Context HttpHeaders headers,
      @QueryParam("size") @Nullable String size,
      @Suspended AsyncResponse later)
      throws IOException {
    Response.ResponseBuilder response = begin(headers);
    String journal = headers.getHeaderString(Journal.HEADER);
    new Thread(() -> later.resume(response.entity(Storefront.page(journal, size)).build())).start();
  }

  private static Response.ResponseBuilder begin(HttpHeaders headers) throws IOException {
    int status = Storefront.status(headers::getHeaderString, InputStream.nullInputStream());
    return Response.status(status).type("text/plain");
  }

  @POST
  @Path("{any:.*}")
  public Response post(@Context HttpHeaders headers, InputStream body) throws IOException {
    return Response.status(Storefront.status(headers::getHeaderString, body)).build();
  }
}
