package dev.weir.jaxrs;

import dev.weir.body.Content;
import dev.weir.body.Inlet;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The entity of a JAX-RS request. */
record EntityInlet(ContainerRequestContext request, Connection connection) implements Inlet {
  @Override
  public InputStream open() {
    try {
      return Objects.requireNonNullElse(request.getEntityStream(), InputStream.nullInputStream());
    } catch (IllegalStateException e) {
      return InputStream.nullInputStream(); // A filter has read the entity, and closed it.
    }
  }

  @Override
  public void giveBack(Content content) {
    connection.giveBack(content);
    try {
      request.setEntityStream(content.replay());
    } catch (IllegalStateException e) {
      // The request has been answered already, so nobody will read it.
    }
  }

  @Override
  public @Nullable String charset() {
    return connection.charset();
  }

  @Override
  public List<String> parameter(String name) {
    return connection.parameter(name);
  }
}
