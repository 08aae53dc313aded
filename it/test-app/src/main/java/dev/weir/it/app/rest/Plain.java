package dev.weir.it.app.rest;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** A resource that knows nothing of Weir. */
@Path("plain")
public class Plain {
  @GET
  public String get() {
    return "ok";
  }
}
