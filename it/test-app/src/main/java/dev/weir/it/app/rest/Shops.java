package dev.weir.it.app.rest;

import dev.weir.jaxrs.NoRateLimit;
import dev.weir.jaxrs.RateLimit;
import dev.weir.jaxrs.WeirFeature;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.ext.Providers;

/** A resource for the rules of a file to match. */
@Path("shops/{shop}")
@Produces("text/plain")
public class Shops {
  @GET
  @Path("{page}")
  public String page(@PathParam("page") String page, @Context Providers providers) {
    return WeirFeature.isDegraded(providers) ? "degraded" : page;
  }

  @GET
  @Path("health")
  @NoRateLimit
  public String health() {
    return "ok";
  }

  @GET
  @Path("annotated")
  @RateLimit(value = "1/h", by = "user")
  public String annotated() {
    return "ok";
  }

  @GET
  @Path("acquire/{rule}/{key}")
  @NoRateLimit
  public String acquire(
      @PathParam("rule") String rule, @PathParam("key") String key, @Context Providers providers) {
    return "left " + WeirFeature.weir(providers).rule(rule).tryAcquire(key).remaining();
  }
}
