package dev.weir.it.app.ws;

import dev.weir.websocket.WeirConfigurator;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.MessageHandler;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Adds an endpoint in code. */
public final class Programmatic implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    var container =
        (ServerContainer) event.getServletContext().getAttribute(ServerContainer.class.getName());
    try {
      container.addEndpoint(
          ServerEndpointConfig.Builder.create(Echo.class, "/one/programmatic")
              .configurator(new WeirConfigurator())
              .build());
    } catch (DeploymentException e) {
      throw new IllegalStateException(e);
    }
  }

  private abstract static class Handler<T> implements MessageHandler.Whole<T> {}

  /** Echoes. Its first handlers make way for others. */
  public static final class Echo extends Endpoint {
    @Override
    public void onOpen(Session session, EndpointConfig config) {
      if ("broken".equals(session.getQueryString())) {
        throw new IllegalStateException("asked to");
      }
      session.addMessageHandler(String.class, (String text) -> send(session, "replaced"));
      session.addMessageHandler(
          byte[].class,
          new Handler<byte[]>() {
            @Override
            public void onMessage(byte[] bytes) {
              send(session, "replaced");
            }
          });
      session.getMessageHandlers().forEach(session::removeMessageHandler);
      session.addMessageHandler(
          new Handler<String>() {
            @Override
            public void onMessage(String text) {
              if (text.equals("throw")) {
                throw new IllegalStateException("asked to");
              }
              session.getAsyncRemote().sendText(text, result -> {});
            }
          });
      session.addMessageHandler(
          ByteBuffer.class, (ByteBuffer bytes) -> send(session, bytes.remaining() + " bytes"));
    }

    private static void send(Session session, String text) {
      try {
        session.getBasicRemote().sendText(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
