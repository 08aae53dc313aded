package dev.weir.it.app.rest;

import dev.weir.jaxrs.NoRateLimit;
import dev.weir.jaxrs.RateLimit;
import dev.weir.jaxrs.UseRule;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** Resources that must not be deployed. */
public final class Wrong {
  private Wrong() {}

  /** An ambiguous period. */
  @Path("wrong/{id}")
  public static class Limit {
    @GET
    @RateLimit("10/M")
    public String order() {
      return "ok";
    }
  }

  /** A misspelt source, on the class. */
  @Path("wrong/{id}")
  @RateLimit(value = "1/h", by = "usr")
  public static class Source {
    @GET
    public String order() {
      return "ok";
    }
  }

  /** A variable that the template lacks. */
  @Path("wrong/{id}")
  public static class Variable {
    @GET
    @RateLimit(value = "1/h", by = "path:key")
    public String order() {
      return "ok";
    }
  }

  /** A misspelt rule. */
  @Path("wrong/{id}")
  public static class Name {
    @GET
    @UseRule("exprot")
    public String order() {
      return "ok";
    }
  }

  /** A contradiction. */
  @Path("wrong/{id}")
  public static class Both {
    @GET
    @NoRateLimit
    @RateLimit("1/h")
    public String order() {
      return "ok";
    }
  }

  /** Leads to a wrong sub-resource. */
  @Path("wrong")
  public static class Locator {
    @GET
    public String get() {
      return "ok";
    }

    @Path("below")
    public Below below() {
      return new Below();
    }
  }

  /** A cost that no request can pay. */
  public static class Below {
    @GET
    @RateLimit(value = "3/s", cost = "4")
    public String order() {
      return "ok";
    }
  }
}
