package dev.weir.body;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** Decompresses a body by its Content-Encoding, within bounds on the size. */
final class ContentEncoding {
  /**
   * The most that a body may grow by, or a client could make Weir parse a megabyte for a kilobyte.
   */
  private static final int MAX_RATIO = 50;

  private static final int ALWAYS_ALLOWED_BYTES = 32 << 10;

  private ContentEncoding() {}

  /** The body both as it came and decompressed, since the application may ignore the header. */
  static List<byte[]> decode(byte[] body, List<String> header, FieldValues found) {
    if (header.isEmpty() || body.length == 0) {
      return List.of(body);
    }
    var plain = new ByteArrayOutputStream();
    try {
      if (!decompress(body, header, decompressing -> copy(decompressing, body, plain))) {
        found.markUncertain();
      }
    } catch (IOException e) {
      found.markUncertain(); // A parser may have all that it needs before the damage.
    }
    return plain.size() == 0 ? List.of(body) : List.of(body, plain.toByteArray());
  }

  /** The same for the start of a body, which may not decompress to any bytes yet. */
  static List<byte[]> decodeStart(byte[] start, List<String> header) {
    var plain = new ByteArrayOutputStream();
    boolean isCompressed = start.length > 0 && coding(header).matches("gzip|x-gzip|deflate");
    try {
      if (isCompressed) {
        decompress(start, header, decompressing -> copyStart(decompressing, plain));
      }
    } catch (IOException e) {
      isCompressed = e instanceof EOFException || plain.size() > 0;
    }
    return isCompressed ? List.of(start, plain.toByteArray()) : List.of(start);
  }

  private interface Copy {
    void from(InputStream decompressing) throws IOException;
  }

  private static String coding(List<String> header) {
    return String.join(",", header).strip().toLowerCase(Locale.ROOT);
  }

  /** Says whether the coding is known. */
  private static boolean decompress(byte[] body, List<String> header, Copy copy)
      throws IOException {
    switch (coding(header)) {
      case "", "identity" -> {}
      case "gzip", "x-gzip" -> copy.from(new GZIPInputStream(new ByteArrayInputStream(body)));
      case "deflate" -> inflate(body, copy);
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Clients send "deflate" with and without the header of zlib, and runtimes take both. */
  private static void inflate(byte[] body, Copy copy) throws IOException {
    var inflater = new Inflater((body[0] & 0x0F) != 8);
    try {
      copy.from(new InflaterInputStream(new ByteArrayInputStream(body), inflater));
    } finally {
      inflater.end();
    }
  }

  private static void copyStart(InputStream decompressing, ByteArrayOutputStream plain)
      throws IOException {
    try (decompressing) {
      byte[] buffer = new byte[1024];
      int count;
      while (plain.size() < BufferedBody.START_BYTES && (count = decompressing.read(buffer)) >= 0) {
        plain.write(buffer, 0, count);
      }
    }
  }

  private static void copy(InputStream decompressing, byte[] body, ByteArrayOutputStream plain)
      throws IOException {
    try (decompressing) {
      byte[] buffer = new byte[1024];
      for (int count = decompressing.read(buffer); count >= 0; count = decompressing.read(buffer)) {
        plain.write(buffer, 0, count);
        if (plain.size() > BufferedBody.MAX_BYTES) {
          throw BufferedBody.tooLarge();
        }
        if (plain.size() > Math.max(ALWAYS_ALLOWED_BYTES, (long) MAX_RATIO * body.length)) {
          throw new BadBodyException(
              413, "The body inflates to more than " + MAX_RATIO + " times its size.");
        }
      }
    }
  }
}
