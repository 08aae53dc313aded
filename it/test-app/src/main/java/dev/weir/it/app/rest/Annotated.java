package dev.weir.it.app.rest;

import dev.weir.jaxrs.NoRateLimit;
import dev.weir.jaxrs.RateLimit;
import dev.weir.jaxrs.UseRule;
import dev.weir.jaxrs.WeirFeature;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.ext.Providers;

/** Each annotation, on a class and on methods. */
@Path("annotated")
@Produces("text/plain")
@RateLimit("2/h")
public class Annotated {
  @GET
  @Path("first")
  public String first() {
    return "ok";
  }

  @GET
  @Path("second")
  public String second() {
    return "ok";
  }

  @GET
  @Path("named-after")
  public String namedAfter() {
    return "ok";
  }

  @GET
  @Path("own")
  @RateLimit("3/h")
  public String own() {
    return "ok";
  }

  @GET
  @Path("free")
  @NoRateLimit
  public String free() {
    return "ok";
  }

  @GET
  @Path("overridden")
  public String overridden() {
    return "ok";
  }

  @GET
  @Path("switched-off")
  public String switchedOff() {
    return "ok";
  }

  @GET
  @Path("repeated")
  @RateLimit(value = "2/h", by = "user")
  @RateLimit(value = "3/h", by = "global")
  public String repeated() {
    return "ok";
  }

  @GET
  @Path("costly")
  @RateLimit(value = "10/h, 100/d", cost = "4")
  public String costly() {
    return "ok";
  }

  @GET
  @Path("weighed")
  @RateLimit(value = "10/h", cost = "attribute:cost")
  public String weighed() {
    return "ok";
  }

  @GET
  @Path("tenants/{tenant: [a-z]+}")
  @RateLimit(value = "1/h", by = "path:tenant")
  public String tenants() {
    return "ok";
  }

  @GET
  @Path("csv")
  @UseRule("export")
  public String csv() {
    return "ok";
  }

  @GET
  @Path("pdf")
  @UseRule({"export", "wide"})
  public String pdf() {
    return "ok";
  }

  @GET
  @Path("matched")
  @UseRule("matched")
  public String matched() {
    return "ok";
  }

  @GET
  @Path("left")
  @UseRule("by-route")
  public String left() {
    return "ok";
  }

  @GET
  @Path("right")
  @UseRule("by-route")
  public String right() {
    return "ok";
  }

  @GET
  @Path("sms")
  @RateLimit(value = "2/h", name = "messages")
  public String sms() {
    return "ok";
  }

  @GET
  @Path("mail")
  @RateLimit(value = "2/h", name = "messages")
  public String mail() {
    return "ok";
  }

  @GET
  @Path("find")
  public String find() {
    return "ok";
  }

  @GET
  @Path("find/{id}")
  public String find(@PathParam("id") int id) {
    return "ok";
  }

  @GET
  @Path("lighter")
  @RateLimit(value = "1/h", fallback = "proceed")
  public String lighter(@Context Providers providers) {
    return WeirFeature.isDegraded(providers) ? "degraded" : "ok";
  }
}
