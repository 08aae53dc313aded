package dev.weir.body;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Set;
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

  private static final Set<String> COMPRESSED = Set.of("gzip", "x-gzip", "deflate");

  private ContentEncoding() {}

  /** The body both as it came and decompressed, since the application may ignore the header. */
  static List<byte[]> decode(byte[] body, List<String> header, FieldValues found) {
    if (header.isEmpty() || body.length == 0) {
      return List.of(body);
    }
    String coding = coding(header);
    long allowedByRatio = allowedByRatio(body.length);
    var plain = new ByteArrayOutputStream();
    try {
      if (COMPRESSED.contains(coding)) {
        decompress(body, coding, plain, Math.min(allowedByRatio, BufferedBody.MAX_BYTES) + 1);
      } else if (!coding.isEmpty() && !coding.equals("identity")) {
        found.markUncertain();
      }
    } catch (IOException e) {
      found.markUncertain(); // A parser may have all that it needs before the damage.
    }
    if (plain.size() > BufferedBody.MAX_BYTES) {
      throw BufferedBody.tooLarge();
    }
    if (plain.size() > allowedByRatio) {
      throw new BadBodyException(
          413, "The body inflates to more than " + MAX_RATIO + " times its size.");
    }
    return plain.size() == 0 ? List.of(body) : List.of(body, plain.toByteArray());
  }

  /** The same for the start of a body, which may not decompress to any bytes yet. */
  static List<byte[]> decodeStart(byte[] start, List<String> header) {
    var plain = new ByteArrayOutputStream();
    String coding = coding(header);
    boolean isCompressed = start.length > 0 && COMPRESSED.contains(coding);
    try {
      if (isCompressed) {
        decompress(start, coding, plain, BufferedBody.START_BYTES);
      }
    } catch (IOException e) {
      isCompressed = e instanceof EOFException || plain.size() > 0;
    }
    return isCompressed ? List.of(start, plain.toByteArray()) : List.of(start);
  }

  /** The most bytes that {@link #decode} gives in all. */
  static long mostDecoded(int length, List<String> header) {
    boolean isCompressed = !header.isEmpty() && COMPRESSED.contains(coding(header));
    return length + (isCompressed ? Math.min(allowedByRatio(length), BufferedBody.MAX_BYTES) : 0);
  }

  private static long allowedByRatio(int length) {
    return Math.max(ALWAYS_ALLOWED_BYTES, (long) MAX_RATIO * length);
  }

  private static String coding(List<String> header) {
    return String.join(",", header).strip().toLowerCase(Locale.ROOT);
  }

  /** Stops once {@code plain} has {@code enough} bytes. After a failure it has those before it. */
  private static void decompress(
      byte[] body, String coding, ByteArrayOutputStream plain, long enough) throws IOException {
    var compressed = new ByteArrayInputStream(body);
    if (!coding.equals("deflate")) {
      copy(new GZIPInputStream(compressed), plain, enough);
      return;
    }
    // Clients send "deflate" with and without the header of zlib, and runtimes take both.
    var inflater = new Inflater((body[0] & 0x0F) != 8);
    try {
      copy(new InflaterInputStream(compressed, inflater), plain, enough);
    } finally {
      inflater.end();
    }
  }

  private static void copy(InputStream decompressing, ByteArrayOutputStream plain, long enough)
      throws IOException {
    try (decompressing) {
      byte[] buffer = new byte[1024];
      int count;
      while (plain.size() < enough && (count = decompressing.read(buffer)) >= 0) {
        plain.write(buffer, 0, count);
      }
    }
  }
}
