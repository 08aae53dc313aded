package dev.weir.websocket;

import dev.weir.http.Refusal;
import jakarta.websocket.Extension;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.ServerEndpointConfig;
import jakarta.websocket.server.ServerEndpointConfig.Configurator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts an endpoint's connections and messages under the rules that their handshake has met at
 * Weir's filter.
 *
 * <pre>{@code @ServerEndpoint(value = "/chat/{room}", configurator = WeirConfigurator.class)}</pre>
 */
public class WeirConfigurator extends Configurator {
  private final Configurator own;

  public WeirConfigurator() {
    this(new Configurator());
  }

  /** For an endpoint that has a configurator of its own, which keeps all its say. */
  public WeirConfigurator(Configurator own) {
    this.own = own instanceof WeirConfigurator weirs ? weirs.own : own;
  }

  /** The text that tells a client that its message was dropped; null sends none. */
  protected @Nullable String warning(Refusal refusal) {
    return "{\"error\":\"too-many-messages\""
        + refusal.retryAfter().map(wait -> ",\"retryAfter\":" + wait.toSeconds()).orElse("")
        + "}";
  }

  @Override
  public final void modifyHandshake(
      ServerEndpointConfig config, HandshakeRequest request, HandshakeResponse response) {
    Handshake handshake = Handshake.current();
    if (handshake == null) {
      throw new IllegalStateException(
          "Weir cannot limit the WebSocket endpoint "
              + config.getPath()
              + ", since its handshake has not come through a WeirFilter. Map one to that path.");
    }
    own.modifyHandshake(config, request, response);
    config.getUserProperties().put(LimitedEndpoint.ADMITTED, handshake.accept());
  }

  /** Containers go by the class of the instance, so it need not be of the class that they name. */
  @Override
  @SuppressWarnings("unchecked")
  public final <T> T getEndpointInstance(Class<T> type) throws InstantiationException {
    return (T) new LimitedEndpoint(type, own.getEndpointInstance(type), this::warning);
  }

  @Override
  public boolean checkOrigin(String origin) {
    return own.checkOrigin(origin);
  }

  @Override
  public String getNegotiatedSubprotocol(List<String> supported, List<String> requested) {
    return own.getNegotiatedSubprotocol(supported, requested);
  }

  @Override
  public List<Extension> getNegotiatedExtensions(
      List<Extension> installed, List<Extension> requested) {
    return own.getNegotiatedExtensions(installed, requested);
  }
}
