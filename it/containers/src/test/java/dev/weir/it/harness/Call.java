package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * An immutable HTTP request. It goes over a plain socket, a byte for each character, because HTTP
 * clients tidy or reject the paths and headers that matter most here.
 */
public record Call(
    InetSocketAddress server, String requestLine, String host, String headers, String body) {

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  static Call of(InetSocketAddress server, String method, String target) {
    return new Call(server, method + " " + target + " HTTP/1.1", "localhost", "", "");
  }

  public Call via(InetSocketAddress server) {
    return new Call(server, requestLine, host, headers, body);
  }

  public Call host(String host) {
    return new Call(server, requestLine, host, headers, body);
  }

  /** Adds a header line. */
  public Call header(String name, String value) {
    return new Call(server, requestLine, host, headers + name + ": " + value + "\r\n", body);
  }

  public Call body(String contentType, String body) {
    return header("Content-Type", contentType).bodyBegins(body, body.length());
  }

  /** Announces a body of this length, and sends only its start. */
  public Call bodyBegins(String start, int length) {
    return new Call(server, requestLine, host, headers, start)
        .header("Content-Length", Integer.toString(length));
  }

  /** Signs the caller in. */
  public Call user(String name) {
    return header("Test-User", name);
  }

  public Call role(String role) {
    return header("Test-Role", role);
  }

  /** Has a filter in front of Weir set a request attribute. */
  public Call attribute(String name, String value) {
    return header("Test-Attribute-" + name, value);
  }

  /** Has a filter in front of Weir report this as the other end of the connection. */
  public Call peer(String address) {
    return header("Test-Peer", address);
  }

  public Response send() {
    return sendFrom(null);
  }

  /** Sends the request from this loopback address, or any. */
  public Response sendFrom(String loopback) {
    return send(loopback, PATIENCE);
  }

  /** Sends the request, and fails if the server is silent for so long. */
  public Response sendWithin(Duration patience) {
    return send(null, patience);
  }

  private Response send(String loopback, Duration patience) {
    try (Socket socket = open(loopback)) {
      socket.setSoTimeout((int) patience.toMillis());
      return Response.parse(new String(socket.getInputStream().readAllBytes(), ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(requestLine, e);
    }
  }

  /** Sends the request, and leaves the answer to the caller. */
  public Socket open(String loopback) throws IOException {
    return open(loopback, "close");
  }

  /** The same, on a connection whose close does not mark the response's end. */
  public Socket openToKeep() throws IOException {
    return open(null, "keep-alive");
  }

  private Socket open(String loopback, String connection) throws IOException {
    String request =
        "%s\r\nHost: %s\r\nConnection: %s\r\n%s\r\n%s"
            .formatted(requestLine, host, connection, headers, body);
    InetAddress from = loopback == null ? null : InetAddress.getAllByName(loopback)[0];
    var socket = new Socket(server.getAddress(), server.getPort(), from, 0);
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.getOutputStream().write(request.getBytes(ISO_8859_1));
    return socket;
  }

  /** Sends the request, and returns the status. */
  public int status() {
    return send().status();
  }

  /** Sends the request several times, one after the other. */
  public List<Integer> statuses(int times) {
    return Stream.generate(this::status).limit(times).toList();
  }

  /** Sends the request until it is refused with 429, and returns how many passed before. */
  public int exhaust() {
    for (int passed = 0; passed <= 1000; passed++) {
      Response response = send();
      if (response.status() == 429) {
        return passed;
      }
      if (response.status() != 200) {
        throw new AssertionError("Neither passed nor refused:\n" + response);
      }
    }
    throw new AssertionError("Never refused: " + requestLine);
  }
}
