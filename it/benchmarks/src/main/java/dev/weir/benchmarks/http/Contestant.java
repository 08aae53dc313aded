package dev.weir.benchmarks.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.jaxrs.WeirFeature;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import io.github.bucket4j.local.SynchronizationStrategy;
import jakarta.servlet.Servlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.servlet.ServletContainer;

/** What stands before the handler: a servlet filter for the servlet, JAX-RS ones for Jersey. */
enum Contestant {
  WEIR,
  BUCKET4J,
  /** Tomcat's RateLimitFilter with its headers on, or Jetty's DoSFilter, which has none. */
  CONTAINERS_OWN,
  HEADERS_ONLY,
  /** A floor: writes the refusal that Weir once gave. */
  SAME_REPLY,
  BARE;

  private static final String LIMIT = Integer.toString(Quota.AMPLE.permits());

  Servlet jersey() {
    return switch (this) {
      case WEIR -> jersey(new WeirFeature(weir(Quota.AMPLE)));
      case BUCKET4J -> new ServletContainer(application().register(Buckets.class));
      case HEADERS_ONLY -> new ServletContainer(application().register(Headers.class));
      default -> new ServletContainer(application());
    };
  }

  static Servlet jersey(WeirFeature weir) {
    return new ServletContainer(application().register(weir));
  }

  private static ResourceConfig application() {
    return new ResourceConfig(OrderResource.class).property("jakarta.ws.rs.loadServices", false);
  }

  static Weir weir(Quota quota) {
    return Peers.weir(Scenario.pathRules(1, quota)).build();
  }

  private static void describe(ContainerResponseContext response, String remaining, String reset) {
    response.getHeaders().putSingle("X-RateLimit-Limit", LIMIT);
    response.getHeaders().putSingle("X-RateLimit-Remaining", remaining);
    response.getHeaders().putSingle("X-RateLimit-Reset", reset);
  }

  /** The least that a resource can do. */
  @Path("orders/{id}")
  public static final class OrderResource {
    @GET
    @Produces("text/plain")
    public String get() {
      return "ok";
    }
  }

  /** The floor: limits nothing, and sets ready-made headers of the same length. */
  public static final class Headers implements ContainerResponseFilter {
    private final String remaining = Integer.toString(Quota.AMPLE.permits() - 1);
    private final String reset = Long.toString(Instant.now().getEpochSecond());

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      describe(response, remaining, reset);
    }
  }

  /** The least that a Bucket4j user writes to limit each address and send true headers. */
  public static final class Buckets implements ContainerRequestFilter, ContainerResponseFilter {
    private final LoadingCache<String, Bucket> buckets =
        Peers.buckets(Quota.AMPLE, SynchronizationStrategy.LOCK_FREE);
    private final HttpServletRequest servletRequest;

    public Buckets(@Context HttpServletRequest servletRequest) {
      this.servletRequest = servletRequest;
    }

    @Override
    public void filter(ContainerRequestContext request) {
      ConsumptionProbe probe =
          buckets.get(servletRequest.getRemoteAddr()).tryConsumeAndReturnRemaining(1);
      request.setProperty("probe", probe);
      if (!probe.isConsumed()) {
        request.abortWith(Response.status(429).build());
      }
    }

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      if (request.getProperty("probe") instanceof ConsumptionProbe probe) {
        long reset =
            System.currentTimeMillis() + NANOSECONDS.toMillis(probe.getNanosToWaitForReset());
        describe(
            response,
            Long.toString(probe.getRemainingTokens()),
            Long.toString((reset + 999) / 1000));
      }
    }
  }
}
