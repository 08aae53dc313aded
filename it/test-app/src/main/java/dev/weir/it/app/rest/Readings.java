package dev.weir.it.app.rest;

import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;

/** Reads a request as {@code ReadingServlet} does, as far as the runtime does not do it first. */
@Path("reads/{how}")
@Produces("text/plain")
public class Readings {
  @GET
  @Path("query")
  public String query(@QueryParam("q") String q) {
    return "ok";
  }

  @POST
  @Path("form")
  public String form(@FormParam("q") String q) {
    return "ok";
  }

  @POST
  @Path("text")
  public String text(String body) {
    return "ok";
  }

  @POST
  @Path("bytes")
  public void bytes(
      @PathParam("how") String how, InputStream body, @Suspended AsyncResponse later) {
    try {
      later.resume(body.readAllBytes());
    } catch (IOException e) {
      switch (how) {
        case "wrapped" -> throw new IllegalArgumentException(e);
        case "caught" -> later.resume(Response.serverError().build());
        default -> later.resume(e);
      }
    }
  }

  @POST
  @Path("fail")
  public String fail(String body) throws IOException {
    throw new IOException("The application failed, as it was asked to");
  }
}
