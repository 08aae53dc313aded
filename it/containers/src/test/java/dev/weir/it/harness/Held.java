package dev.weir.it.harness;

import static dev.weir.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.UUID;

/** A request that has been sent, and that the application holds until the test lets it go on. */
public final class Held {
  private final App app;
  private final String id = UUID.randomUUID().toString();
  private final Socket socket;

  public Held(App app, Call call) throws IOException {
    this.app = app;
    this.socket = call.header("Test-Journal", id).open(null);
  }

  public boolean hasStarted() {
    return !app.journal(id).isEmpty();
  }

  /** Returns once the application has the request. */
  public Held started() {
    until("the request has reached the application", this::hasStarted);
    return this;
  }

  /** Returns once the first byte of the answer is here, which is then lost to {@link #answer}. */
  public Held answering() throws IOException {
    if (socket.getInputStream().read() < 0) {
      throw new AssertionError("The connection was closed without an answer");
    }
    return this;
  }

  /** Lets the request go on, and reads its answer. */
  public Response release() throws IOException {
    app.release(id);
    return answer();
  }

  /** Sends the rest of the body, and reads the answer. */
  public Response sendRest(String rest) throws IOException {
    socket.getOutputStream().write(rest.getBytes(ISO_8859_1));
    return answer();
  }

  public Response answer() throws IOException {
    try (socket) {
      return Response.parse(new String(socket.getInputStream().readAllBytes(), ISO_8859_1));
    }
  }

  /** Lets the request go on, to an answer that may be incomplete. */
  public void drain() throws IOException {
    app.release(id);
    try (socket) {
      socket.getInputStream().readAllBytes();
    } catch (SocketException e) {
      // The server's way to say that it is.
    }
  }

  /** Closes the connection, in order or with a reset, and then lets the request go on. */
  public void abandon(boolean resets) throws IOException {
    socket.setSoLinger(resets, 0);
    socket.close();
    app.release(id);
  }
}
