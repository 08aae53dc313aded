package dev.weir.jaxrs;

import dev.weir.Weir;
import dev.weir.servlet.support.ServletDeployment;
import dev.weir.spi.FrontEnd;
import jakarta.servlet.ServletContext;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A web application, whose Weir the provider shares with any servlet filters. */
final class ServletHost extends Host {
  private final ServletContext context;
  private final ServletDeployment deployment;

  private ServletHost(ServletContext context, RuntimeServlets servlets) {
    super(servlets);
    this.context = context;
    this.deployment = new ServletDeployment(context);
  }

  /** The host whose context the runtime's {@code lookUp} gives, or else the container has given. */
  static Host find(Function<Class<?>, @Nullable Object> lookUp, String runtimePackage) {
    ServletContext context =
        lookUp.apply(ServletContext.class) instanceof ServletContext given
            ? given
            : ProviderInitializer.current();
    var servlets = new RuntimeServlets(runtimePackage);
    return context == null ? new Host(servlets) : new ServletHost(context, servlets);
  }

  @Override
  Weir weir(@Nullable Weir given, FrontEnd provider) {
    return given != null ? deployment.adopt(given) : deployment.weir(() -> List.of(provider));
  }

  @Override
  @Nullable String contextParameter(String name) {
    return context.getInitParameter(name);
  }

  @Override
  FrontEnd.@Nullable Application application() {
    return deployment.describe(null);
  }

  @Override
  boolean hasServletContext() {
    return true;
  }

  @Override
  boolean hasWeir() {
    return deployment.hasWeir();
  }

  @Override
  boolean closesWeir() {
    return ProviderInitializer.current() != null;
  }

  @Override
  void dismissWaiters() {
    deployment.dismissWaiters();
  }

  @Override
  void close() {
    deployment.close();
  }
}
