package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.List;

/** A client that goes on as soon as it has a whole response, and does not wait for the close. */
public final class HastyClient {
  /** The ways of {@code /ends/linger/*}, where work goes on after the response is complete. */
  public static final List<String> LINGERING =
      List.of("sized", "sized-text", "closed", "empty", "redirect", "async-sized", "async");

  private HastyClient() {}

  public static int status(Call call) throws IOException {
    try (Socket socket = call.openToKeep()) {
      var received = new StringBuilder();
      var buffer = new byte[32_768];
      for (int count; (count = socket.getInputStream().read(buffer)) >= 0; ) {
        received.append(new String(buffer, 0, count, ISO_8859_1));
        if (isWhole(received.toString(), call)) {
          break;
        }
      }
      if (received.isEmpty()) {
        throw new EOFException(call.requestLine());
      }
      return Integer.parseInt(received.substring(9, 12));
    }
  }

  private static boolean isWhole(String received, Call call) {
    int body = received.indexOf("\r\n\r\n") + 4;
    if (body < 4) {
      return false;
    }
    Response head = Response.parse(received.substring(0, body));
    String length = head.header("Content-Length");
    return call.requestLine().startsWith("HEAD")
        || head.status() == 204
        || (length != null
            ? received.length() - body >= Integer.parseInt(length)
            : received.endsWith("\n0\r\n\r\n"));
  }
}
