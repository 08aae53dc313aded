package dev.weir.jaxrs;

import dev.weir.spi.Outcome;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.container.CompletionCallback;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.resteasy.core.ResourceMethodInvoker;
import org.jboss.resteasy.core.ResteasyContext;
import org.jboss.resteasy.plugins.server.Cleanables;
import org.jboss.resteasy.spi.HttpRequest;
import org.jboss.resteasy.spi.ResteasyAsynchronousContext;
import org.jspecify.annotations.Nullable;

/** RESTEasy 6.2 and 7. */
final class Resteasy implements RestRuntime {
  private static final String INVOKER = ResourceMethodInvoker.class.getName();
  private static final String END = End.class.getName();

  private final boolean hasServletApi = RestRuntime.hasServletApi();
  private final LocatorMatcher locators = new LocatorMatcher();

  @Override
  public Host host() {
    return hasServletApi
        ? ServletHost.find(ResteasyContext::getContextData, "org.jboss.resteasy.")
        : new Host();
  }

  private static HttpRequest current() {
    return ResteasyContext.getRequiredContextData(HttpRequest.class);
  }

  @Override
  public ServerRequest serverRequest(ContainerRequestContext request) {
    Object servlet =
        hasServletApi ? ResteasyContext.getContextData(HttpServletRequest.class) : null;
    if (servlet == null) {
      return current()::getRemoteAddress;
    }
    Object response = ResteasyContext.getContextData(HttpServletResponse.class);
    return ServletServerRequest.of(
        servlet,
        () -> response,
        other -> ResteasyContext.getContextDataMap().put(HttpServletRequest.class, other));
  }

  @Override
  public ResourceMethod method(ContainerRequestContext request) {
    var invoker = (ResourceMethodInvoker) request.getProperty(INVOKER);
    return new ResourceMethod(invoker.getResourceClass(), invoker.getMethod());
  }

  @Override
  public List<ResourceMethod> locators(ContainerRequestContext request) {
    return locators.of(request.getUriInfo());
  }

  @Override
  public @Nullable Object currentProperty(String name) {
    return current().getAttribute(name);
  }

  @Override
  public void watch(RestExchange rest) {
    Cleanables cleanables = ResteasyContext.getRequiredContextData(Cleanables.class);
    if (!rest.isOutermost()) {
      cleanables.addCleanable(() -> noteCallerUnlessAnswered(rest));
      return;
    }
    var end = new End(rest, current().getAsyncContext());
    current().setAttribute(END, end);
    cleanables.addCleanable(end::dispatched);
    rest.view().server().whenDestroyed(rest::finish); // for a suspended one whose upload breaks off
  }

  /** An unmapped exception passes no filter, and a suspended request may fail on any thread. */
  private static void noteCallerUnlessAnswered(RestExchange rest) {
    if (!rest.isAnswered()) {
      rest.noteCaller();
    }
  }

  @Override
  public void responding(RestExchange rest) {
    // Resuming drops the clean-up of a dispatch that has not returned yet.
    if (current().getAttribute(END) instanceof End end && end.async.isSuspended()) {
      end.dispatched();
    }
  }

  private static final class End {
    private final RestExchange rest;
    private final ResteasyAsynchronousContext async;
    private final AtomicBoolean isSettled = new AtomicBoolean();

    End(RestExchange rest, ResteasyAsynchronousContext async) {
      this.rest = rest;
      this.async = async;
    }

    void dispatched() {
      noteCallerUnlessAnswered(rest);
      if (isSettled.getAndSet(true) || rest.view().server().finishLater(rest)) {
        return;
      }
      if (async.isSuspended()) {
        async.getAsyncResponse().register((CompletionCallback) thrown -> rest.finish());
      } else if (rest.isAnswered()) {
        rest.finish();
      } else {
        rest.exchange().finish(Outcome.thrown(null));
      }
    }
  }
}
