package dev.weir.jaxrs;

import dev.weir.Weir;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Mapping;
import dev.weir.spi.RequestHandler;
import jakarta.ws.rs.ConstrainedTo;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Configuration;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.Providers;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Applies Weir's rules and annotations to an application on Jersey, RESTEasy or CXF. Settings come
 * from properties and context-params that begin with {@code weir.}, and from {@code weir.yaml}.
 */
@Provider
@ConstrainedTo(RuntimeType.SERVER)
public final class WeirFeature implements Feature, AutoCloseable {
  private static final String CONFIGURED = WeirFeature.class.getName();

  private final @Nullable Weir given;
  private volatile @Nullable Host host;

  /** A feature on the application's Weir, which is closed when the application stops. */
  public WeirFeature() {
    this.given = null;
  }

  /** A feature on a Weir that the caller has built, and closes. */
  public WeirFeature(Weir weir) {
    this.given = weir;
  }

  /** The application's Weir. Resources get the argument with {@code @Context}. */
  public static Weir weir(Providers providers) {
    return FeatureState.in(providers).weir();
  }

  /** Whether a rule refused the current request, and its {@code proceed} step let it go on. */
  public static boolean isDegraded(Providers providers) {
    return FeatureState.in(providers).runtime().currentProperty(Exchange.DEGRADED) != null;
  }

  /** Keeps the current request charged under rules with a {@code count}, whatever its status. */
  public static void count(Providers providers) {
    // A resource runs after all rules have been met, and those with a count have set the attribute.
    if (FeatureState.in(providers).runtime().currentProperty(Exchange.COUNTED)
        instanceof AtomicBoolean counted) {
      counted.set(true);
    }
  }

  /** The same, for a filter. */
  public static void count(ContainerRequestContext request) {
    if (request.getProperty(Exchange.COUNTED) instanceof AtomicBoolean counted) {
      counted.set(true);
    } else {
      request.setProperty(Exchange.COUNTED, new AtomicBoolean(true));
    }
  }

  @Override
  public boolean configure(FeatureContext context) {
    Configuration configuration = context.getConfiguration();
    if (configuration.getRuntimeType() != RuntimeType.SERVER
        || configuration.getProperty(CONFIGURED) != null
        || (given == null && SecondCopy.isUnused(context))) {
      return false;
    }
    context.property(CONFIGURED, true);
    RestRuntime runtime = RestRuntime.of(context);
    Host host = runtime.host();
    this.host = host;
    // An application that does not start is not stopped either. A Weir that was there is not ours.
    Runnable onMistake = host.hasWeir() || host.closesWeir() ? () -> {} : this::close;
    try {
      FrontEnd provider = host.provider(configuration.getProperties());
      Weir weir = host.weir(given, provider);
      if (runtime instanceof Jersey) {
        context.register(new JerseyHead(), Integer.MAX_VALUE); // after any override of the method
      }
      // CXF may be in a container that it does not show, and so behind a filter.
      boolean mayHideContext = runtime instanceof Cxf && RestRuntime.hasServletApi();
      if (mayHideContext && !host.hasServletContext() && given == null) {
        context.register(new UnusedSettingsCheck(Set.copyOf(configuration.getPropertyNames())));
      }
      boolean mayHaveFilter = mayHideContext && RestRuntime.has("dev.weir.servlet.WeirFilter");
      if (!host.hasServletContext() && !mayHaveFilter) {
        provider = standalone(provider, weir, context, runtime);
      }
      RequestHandler handler = weir.handler(provider);
      var annotations = new EndpointAnnotations(weir.annotatedRules());
      new RestFilters(handler, annotations, runtime).register(context, host);
      var check = new AnnotationCheck(annotations, onMistake);
      context.register(check);
      context.register(new FeatureState(weir, runtime).new Resolver());
      runtime.start(context, check, host.closesWeir() ? host::dismissWaiters : this::close);
      weir.annotatedRules().complete();
      return true;
    } catch (IllegalArgumentException e) {
      onMistake.run();
      throw EndpointAnnotations.cannotStart(e);
    }
  }

  /** The provider on a server of its own, where only the first request tells the base path. */
  private static FrontEnd standalone(
      FrontEnd provider, Weir weir, FeatureContext context, RestRuntime runtime) {
    boolean knowsAddresses = !(runtime instanceof Jersey) || JerseyAddresses.register(context);
    context.register(
        new BasePathCheck(
            runtime, path -> weir.handler(provider.in(new Standalone(knowsAddresses, path)))));
    return provider.in(new Standalone(knowsAddresses, "/"));
  }

  private record Standalone(boolean knowsAddresses, String basePath)
      implements FrontEnd.Application {
    @Override
    public List<Mapping> providerMappings() {
      return List.of(new Mapping(basePath.replaceFirst("/?$", "/*"), true));
    }
  }

  /**
   * Closes the Weir that this feature has built. Only RESTEasy and CXF outside a WAR need this
   * call, as they do not tell their features of a stop.
   */
  @Override
  public void close() {
    Host host = this.host;
    if (host != null) {
      host.close();
    }
  }
}
