package dev.weir.it.app.rest;

import dev.weir.jaxrs.NoRateLimit;
import dev.weir.jaxrs.RateLimit;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** A resource with only sub-resource locators. */
@Path("locating")
public class Locating {
  @Path("free/{id}")
  public Items free() {
    return new Items();
  }

  @Path("small/{id}")
  @RateLimit(value = "2/h", by = "path:id")
  public Items small() {
    return new Items();
  }

  @Path("large/{id: \\d{1,3}}")
  @RateLimit("3/h")
  public Items large() {
    return new Items();
  }

  @Path("first/{id: \\d+}")
  @RateLimit("7/h")
  public Items firstByNumber() {
    return new Items();
  }

  @Path("first/{name}")
  public Items firstByName() {
    return new Items();
  }

  @Path("last/{name}")
  public Items lastByName() {
    return new Items();
  }

  @Path("last/{id: \\d+}")
  @RateLimit("7/h")
  public Items lastByNumber() {
    return new Items();
  }

  @Path("deep")
  @RateLimit("2/h")
  public Items deep() {
    return new Items();
  }

  @Path("with space")
  @RateLimit("6/h")
  public Items spaced() {
    return new Items();
  }

  @Path("surprise")
  public Object surprise() {
    return new Surprise();
  }

  /** A sub-resource with locators of its own. */
  @Produces("text/plain")
  public static class Items {
    @GET
    public String all() {
      return "ok";
    }

    @GET
    @Path("one")
    public String one() {
      return "ok";
    }

    @GET
    @Path("own")
    @RateLimit("4/h")
    public String own() {
      return "ok";
    }

    @GET
    @Path("health")
    @NoRateLimit
    public String health() {
      return "ok";
    }

    @Path("plain")
    public Items plain() {
      return new Items();
    }

    @Path("nearer")
    @RateLimit("5/h")
    public Items nearer() {
      return new Items();
    }
  }

  /** A sub-resource that nothing declares. */
  @RateLimit("2/h")
  public static class Surprise {
    @GET
    @Produces("text/plain")
    public String get() {
      return "ok";
    }
  }
}
