package dev.weir.jaxrs;

import com.sun.net.httpserver.HttpExchange;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.List;
import org.glassfish.jersey.server.ContainerRequest;

/** Clients' addresses on Jersey outside a servlet container, where each server differs. */
final class JerseyAddresses {
  /**
   * The request property with the peer's address, where the {@link ServerRequest} does not have it.
   */
  static final String PEER = "dev.weir.jaxrs.peer";

  private static final String GRIZZLY =
      "org.glassfish.jersey.grizzly2.httpserver.GrizzlyHttpContainer";
  private static final String JDK = "org.glassfish.jersey.jdkhttp.JdkHttpHandlerContainer";

  private JerseyAddresses() {}

  /** Registers what the server needs, and says whether its requests will have an address. */
  static boolean register(FeatureContext context) {
    // Jersey names its container only once that serves, but it is the one that calls features.
    List<Class<?>> callers =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(frames -> frames.<Class<?>>map(frame -> frame.getDeclaringClass()).toList());
    for (Class<?> caller : callers) {
      if (caller.getName().equals(GRIZZLY)) {
        return true;
      }
      if (caller.getName().equals(JDK)) {
        return OnJdkServer.register(context, caller.getClassLoader());
      }
    }
    return false;
  }

  /** Only the writer of the response has the server's exchange. Public, for Jersey. */
  @PreMatching
  public static final class OnJdkServer implements ContainerRequestFilter {
    private final Field exchange;

    private OnJdkServer(Field exchange) {
      this.exchange = exchange;
    }

    private static boolean register(FeatureContext context, ClassLoader loader) {
      try {
        Field exchange =
            Class.forName(JDK + "$ResponseWriter", false, loader).getDeclaredField("exchange");
        exchange.setAccessible(true);
        context.register(new OnJdkServer(exchange), 1); // before anything wraps the writer
        return true;
      } catch (ReflectiveOperationException | InaccessibleObjectException e) {
        return false;
      }
    }

    @Override
    public void filter(ContainerRequestContext request) {
      try {
        var below = (HttpExchange) exchange.get(((ContainerRequest) request).getResponseWriter());
        request.setProperty(PEER, below.getRemoteAddress().getAddress().getHostAddress());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("Weir cannot read the client's address", e);
      }
    }
  }
}
