package dev.weir.demo;

import dev.weir.jaxrs.RateLimit;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** The shop's JAX-RS resource. Jersey finds Weir's feature by itself. The page shows this file. */
@Path("products")
@Produces("application/json")
public final class Reviews {
  // JAX-RS: An annotation allows a shopper 3 reviews of each product in 10 seconds.
  // The provider shares one Weir with the servlet filter, and the rules file's settings.
  @POST
  @Path("{product}/reviews")
  @RateLimit(value = "3/10s", by = "ip + path:product", name = "reviews")
  public String review() {
    return "{\"review\": \"published\"}";
  }
}
