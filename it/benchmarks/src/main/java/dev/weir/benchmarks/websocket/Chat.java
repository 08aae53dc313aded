package dev.weir.benchmarks.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Verify;
import dev.weir.Weir;
import dev.weir.benchmarks.http.Answer;
import dev.weir.benchmarks.http.BodyServlet;
import dev.weir.benchmarks.http.Server;
import dev.weir.servlet.WeirFilter;
import dev.weir.websocket.WeirConfigurator;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import org.apache.tomcat.websocket.server.WsSci;

/** An endpoint that answers every hundredth text, and a client that costs next to nothing. */
public final class Chat extends Endpoint {
  static final int BATCH = 100;

  private static final int TEXT_BYTES = 100;
  private static final byte FINAL_TEXT = (byte) 0x81;
  private static final int MASKED = 0x80;

  private int received;

  @Override
  public void onOpen(Session session, EndpointConfig config) {
    session.addMessageHandler(
        String.class,
        text -> {
          if (++received % BATCH == 0) {
            try {
              session.getBasicRemote().sendText("");
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
  }

  /** Returns what sends one batch, and waits until the endpoint has had all of it. */
  static Runnable connect(Server server, Optional<Weir> weir) throws Exception {
    String application =
        server.start(
            weir.isPresent() ? "/weir" : "/bare", (classes, context) -> install(context, weir));
    Socket socket =
        Answer.ask(
            URI.create(application + "/chat"),
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: " + Base64.getEncoder().encodeToString(new byte[16]));
    new Answer(socket.getInputStream()).expect(101);

    ByteBuffer frames = ByteBuffer.allocate(BATCH * (6 + TEXT_BYTES));
    while (frames.hasRemaining()) {
      frames.put(FINAL_TEXT).put((byte) (MASKED | TEXT_BYTES)).putInt(0);
      frames.put("x".repeat(TEXT_BYTES).getBytes(US_ASCII));
    }
    byte[] emptyText = {FINAL_TEXT, 0};
    return () -> {
      try {
        socket.getOutputStream().write(frames.array());
        byte[] answer = socket.getInputStream().readNBytes(emptyText.length);
        Verify.verify(Arrays.equals(answer, emptyText), "A message was refused");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static void install(ServletContext context, Optional<Weir> weir) throws ServletException {
    // Tomcat runs no filter for a path that has no servlet.
    context.addServlet("rest", new BodyServlet(0)).addMapping("/");
    var endpoint = ServerEndpointConfig.Builder.create(Chat.class, "/chat");
    if (weir.isPresent()) {
      context
          .addFilter("weir", new WeirFilter(weir.get()))
          .addMappingForUrlPatterns(null, false, "/*");
      endpoint.configurator(new WeirConfigurator());
    }
    new WsSci().onStartup(Set.of(), context);
    try {
      ((ServerContainer) context.getAttribute(ServerContainer.class.getName()))
          .addEndpoint(endpoint.build());
    } catch (DeploymentException e) {
      throw new ServletException(e);
    }
  }
}
