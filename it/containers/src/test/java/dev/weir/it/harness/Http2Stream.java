package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * A request over HTTP/2 without TLS (RFC 9113) that can be cancelled while its connection stays
 * open. The JDK's client does not speak that from the first byte.
 */
public final class Http2Stream implements AutoCloseable {
  private static final int HEADERS = 1;
  private static final int RST_STREAM = 3;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int END_STREAM = 1;
  private static final int END_HEADERS = 4;
  private static final int CANCEL = 8;

  private final Socket socket;

  /** Sends the head. If that announces a body, none of it follows. */
  public Http2Stream(Call call) throws IOException {
    socket = new Socket(call.server().getAddress(), call.server().getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(20_000);
    socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(ISO_8859_1));
    write(SETTINGS, 0, 0, new byte[0]);

    String[] line = call.requestLine().split(" ", 3);
    var block = new ByteArrayOutputStream();
    field(block, 2, line[0]);
    field(block, 6, "http");
    field(block, 1, call.host());
    field(block, 4, line[1]);
    call.headers()
        .lines()
        .map(header -> header.split(": ", 2))
        .forEach(header -> field(block, header[0].toLowerCase(Locale.ROOT), header[1]));
    boolean hasBody = call.headers().contains("Content-Length");
    write(HEADERS, END_HEADERS | (hasBody ? 0 : END_STREAM), 1, block.toByteArray());
  }

  /** Returns once the server has read the cancellation, as it answers a ping that follows it. */
  public void cancel() throws IOException {
    write(RST_STREAM, 0, 1, new byte[] {0, 0, 0, CANCEL});
    write(PING, 0, 0, new byte[8]);
    var in = new DataInputStream(socket.getInputStream());
    int lengthAndType;
    do {
      lengthAndType = in.readInt();
      in.skipNBytes(5 + (lengthAndType >>> 8));
    } while ((lengthAndType & 0xff) != PING);
  }

  /** A literal field of RFC 7541, for a name and a value of under 127 bytes each. */
  private static void field(ByteArrayOutputStream block, String name, String value) {
    block.write(0);
    for (String text : new String[] {name, value}) {
      block.write(text.length());
      block.writeBytes(text.getBytes(ISO_8859_1));
    }
  }

  /** The same, with a name from the static table. */
  private static void field(ByteArrayOutputStream block, int name, String value) {
    block.write(name);
    block.write(value.length());
    block.writeBytes(value.getBytes(ISO_8859_1));
  }

  private void write(int type, int flags, int stream, byte[] payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
    frame.putInt(payload.length << 8 | type).put((byte) flags).putInt(stream).put(payload);
    socket.getOutputStream().write(frame.array());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
