package dev.weir.it.app.rest;

import dev.weir.jaxrs.RateLimit;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.lang.reflect.Proxy;
import java.util.List;

/** Annotations that stand elsewhere than on the method that is called. */
public final class Inherited {
  private Inherited() {}

  /** Resources behind proxies of both kinds. */
  static List<Object> proxies() {
    Object byInterface =
        Proxy.newProxyInstance(
            Remote.class.getClassLoader(),
            new Class<?>[] {Remote.class},
            (proxy, method, arguments) ->
                method.getName().equals("get") ? "ok" : method.invoke(Remote.class, arguments));
    return List.of(byInterface, new Bean$$Proxy7());
  }

  /** Has the annotations. */
  @Produces("text/plain")
  public interface Api {
    @GET
    @RateLimit("2/h")
    String get();
  }

  /** Has a method whose parameter the implementation narrows. */
  public interface Sink<T> {
    @RateLimit("3/h")
    String put(T value);
  }

  /** Has only the path. */
  @Path("interface")
  public static class Implementation implements Api, Sink<String> {
    @Override
    public String get() {
      return "ok";
    }

    @POST
    @Produces("text/plain")
    @Override
    public String put(String value) {
      return "ok";
    }
  }

  /** Has a default, and a method with a limit of its own. */
  @RateLimit("2/h")
  public static class Base {
    @GET
    @Path("inherited")
    @Produces("text/plain")
    public String inherited() {
      return "ok";
    }

    @RateLimit("3/h")
    public String overridden() {
      return "base";
    }
  }

  /** Has none of Weir's annotations. */
  @Path("subclass")
  public static class Subclass extends Base {
    @GET
    @Path("overridden")
    @Produces("text/plain")
    @Override
    public String overridden() {
      return "ok";
    }
  }

  /** Inherits the same method. */
  @Path("sibling")
  public static class Sibling extends Base {}

  /** Is implemented by a JDK proxy. */
  @Path("remote")
  public interface Remote {
    @GET
    @Produces("text/plain")
    @RateLimit("2/h")
    String get();
  }

  /** Is extended by a proxy. */
  @Path("bean")
  public static class Bean {
    @GET
    @Produces("text/plain")
    @RateLimit("2/h")
    public String get() {
      return "ok";
    }
  }

  /** Shaped and named as CDI containers and Spring generate them. */
  public static class Bean$$Proxy7 extends Bean {
    @Override
    public String get() {
      return "ok";
    }
  }
}
