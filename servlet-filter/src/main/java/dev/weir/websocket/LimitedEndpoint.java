package dev.weir.websocket;

import dev.weir.http.Refusal;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.ServletContext;
import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCodes;
import jakarta.websocket.EncodeException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Internal: stands between the container and the application's endpoint, for one connection. */
public final class LimitedEndpoint extends Endpoint {
  /** The user property in which a handshake's result comes to its connection. */
  static final String ADMITTED = "dev.weir.handshake";

  private static final ThrottledLog FAILURE = new ThrottledLog();

  private record Open(ServletContext context, Connection connection, Endpoint endpoint) {}

  private final Class<?> type;
  private final Object instance;
  private final Function<Refusal, @Nullable String> warnings;
  private volatile @Nullable Open open;

  LimitedEndpoint(Class<?> type, Object instance, Function<Refusal, @Nullable String> warnings) {
    this.type = type;
    this.instance = instance;
    this.warnings = warnings;
  }

  @Override
  public void onOpen(Session session, EndpointConfig config) {
    var handshake =
        (Handshake.Accepted) Objects.requireNonNull(config.getUserProperties().remove(ADMITTED));
    session.getUserProperties().remove(ADMITTED);
    if (!handshake.limiter().open()) {
      Connection.close(session, CloseCodes.TRY_AGAIN_LATER, "Try again later");
      return;
    }
    var connection = new Connection(session, handshake.limiter(), warnings);
    handshake
        .handshakes()
        .atUndeploy(handshake.limiter(), () -> connection.end(CloseCodes.GOING_AWAY, ""));
    try {
      ServletContext context = handshake.handshakes().context;
      ContainerQuirks.inject(context, instance);
      Endpoint endpoint =
          instance instanceof Endpoint programmatic
              ? programmatic
              : new AnnotatedEndpoint(type, instance, session, config, this::onMessageThrew);
      open = new Open(context, connection, endpoint);
      endpoint.onOpen(connection.proxy(), config);
    } catch (Throwable thrown) {
      // Not every container reports the close of a connection that it failed to open.
      connection.end();
      if (open == null) {
        throw thrown;
      }
      onError(session, thrown);
      Connection.close(session, CloseCodes.UNEXPECTED_CONDITION, "");
    }
  }

  @Override
  public void onClose(Session session, CloseReason reason) {
    Open open = this.open;
    if (open != null) {
      open.connection.end();
      try {
        open.endpoint.onClose(open.connection.proxy(), reason);
      } finally {
        ContainerQuirks.destroy(open.context, instance);
        open.connection.destroyDecoders();
      }
    }
  }

  @Override
  public void onError(Session session, Throwable thrown) {
    report(thrown, false);
  }

  /** To the container this is a programmatic endpoint, which any exception would close. */
  private void onMessageThrew(Throwable thrown) {
    ServletContext context = Objects.requireNonNull(open).context;
    if (!ContainerQuirks.staysOpen(context, thrown instanceof EncodeException)) {
      throw Invocations.rethrow(thrown);
    }
    report(thrown, true);
  }

  private void report(Throwable thrown, boolean isAdmitted) {
    Open open = this.open;
    try {
      if (open != null && (isAdmitted || open.connection.admitsError(thrown))) {
        open.endpoint.onError(open.connection.proxy(), thrown);
      }
    } catch (Throwable e) {
      // Tomcat would drop the socket and never report its close, so the slots would be lost.
      FAILURE.threw("The error handler of " + type.getName() + " threw", e);
    }
  }
}
