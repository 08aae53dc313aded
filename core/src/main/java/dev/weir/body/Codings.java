package dev.weir.body;

import dev.weir.http.BadBody;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** Undoes a Content-Encoding. */
final class Codings {
  /** Or a kilobyte would cost what a megabyte does to parse. */
  private static final int MOST_TIMES = 50;

  private static final int ANY_BODY_MAY_GIVE = 32 << 10;

  private Codings() {}

  /** The body as it came, as the application may ignore the header, and as it is meant. */
  static List<byte[]> undo(byte[] body, List<String> header, Found found) {
    if (header.isEmpty() || body.length == 0) {
      return List.of(body);
    }
    String coding = String.join(",", header).strip().toLowerCase(Locale.ROOT);
    var plain = new ByteArrayOutputStream();
    try {
      switch (coding) {
        case "", "identity" -> {}
        case "gzip", "x-gzip" ->
            copy(new GZIPInputStream(new ByteArrayInputStream(body)), body, plain);
        case "deflate" -> inflate(body, plain);
        default -> found.doubt();
      }
    } catch (IOException e) {
      found.doubt(); // A parser may have all that it needs before the damage.
    }
    return plain.size() == 0 ? List.of(body) : List.of(body, plain.toByteArray());
  }

  /** Clients send "deflate" with and without the header of zlib, and runtimes take both. */
  private static void inflate(byte[] body, ByteArrayOutputStream plain) throws IOException {
    var inflater = new Inflater((body[0] & 0x0F) != 8);
    try {
      copy(new InflaterInputStream(new ByteArrayInputStream(body), inflater), body, plain);
    } finally {
      inflater.end();
    }
  }

  private static void copy(InputStream packed, byte[] body, ByteArrayOutputStream plain)
      throws IOException {
    try (packed) {
      byte[] buffer = new byte[1024];
      for (int count = packed.read(buffer); count >= 0; count = packed.read(buffer)) {
        plain.write(buffer, 0, count);
        if (plain.size() > Content.MAX_BYTES) {
          throw Content.tooLarge();
        }
        if (plain.size() > Math.max(ANY_BODY_MAY_GIVE, (long) MOST_TIMES * body.length)) {
          throw new BadBody(
              413, "The body inflates to more than " + MOST_TIMES + " times its size.");
        }
      }
    }
  }
}
