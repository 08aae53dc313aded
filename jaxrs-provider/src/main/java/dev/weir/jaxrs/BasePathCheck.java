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
  private final Consumer<String> check;

  BasePathCheck(Consumer<String> check) {
    this.check = check;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (!isDone.get() && !isDone.getAndSet(true)) {
      check.accept(request.getUriInfo().getBaseUri().getPath());
    }
  }
}
