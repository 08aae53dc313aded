package dev.weir.jaxrs;

import dev.weir.engine.BodyListener;
import jakarta.ws.rs.container.ContainerResponseContext;
import java.io.IOException;

/** A response's entity stream, which tells a {@link BodyListener} of all that is written. */
final class WatchedEntity extends WatchedOutput {
  private final ContainerResponseContext response;
  private final BodyListener body;
  private boolean hasBegun;

  WatchedEntity(ContainerResponseContext response, BodyListener body) {
    super(body.watch(response.getEntityStream()));
    this.response = response;
    this.body = body;
  }

  @Override
  void watch(Call call) throws IOException {
    if (!hasBegun) {
      hasBegun = true; // Only now have the entity's writers set their headers.
      body.setLength(response.getHeaderString("Content-Length"));
    }
    call.run();
  }

  @Override
  public void flush() throws IOException {
    super.flush();
    if (body.awaitsHead()) {
      body.headSent(response.getStatus());
    }
  }
}
