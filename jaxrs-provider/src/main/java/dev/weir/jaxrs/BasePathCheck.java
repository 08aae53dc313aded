package dev.weir.jaxrs;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Internal: has the rules' paths checked against the application's. Outside a servlet container,
 * only a request tells what that is.
 */
@PreMatching
public final class BasePathCheck implements ContainerRequestFilter {
  private final AtomicBoolean isDone = new AtomicBoolean();
  private final RestRuntime runtime;
  private final Consumer<String> check;

  BasePathCheck(RestRuntime runtime, Consumer<String> check) {
    this.runtime = runtime;
    this.check = check;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (!isDone.get() && !isDone.getAndSet(true)) {
      String base = request.getUriInfo().getBaseUri().getPath();
      String context = runtime.serverRequest(request).contextPath();
      check.accept(base.startsWith(context) ? base.substring(context.length()) : base);
    }
  }
}
