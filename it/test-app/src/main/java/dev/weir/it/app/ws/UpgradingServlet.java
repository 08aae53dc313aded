package dev.weir.it.app.ws;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.Map;

/** Upgrades to an endpoint that the container has not heard of, as Spring's handlers do. */
public final class UpgradingServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    var container =
        (ServerContainer) getServletContext().getAttribute(ServerContainer.class.getName());
    var config = ServerEndpointConfig.Builder.create(Greeter.class, request.getServletPath());
    try {
      container.upgradeHttpToWebSocket(request, response, config.build(), Map.of());
    } catch (DeploymentException e) {
      throw new ServletException(e);
    }
  }

  /** Tells the log and the client that it is open. */
  public static final class Greeter extends Endpoint {
    @Override
    public void onOpen(Session session, EndpointConfig config) {
      System.getLogger("app").log(System.Logger.Level.INFO, "A socket has opened");
      session.getAsyncRemote().sendText("open", result -> {});
    }
  }
}
