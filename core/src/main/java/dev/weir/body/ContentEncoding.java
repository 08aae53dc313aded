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

/** Undoes a Content-Encoding. */
final class ContentEncoding {
  /** Or a kilobyte would cost what a megabyte does to parse. */
  private static final int MOST_TIMES = 50;

  private static final int ANY_BODY_MAY_GIVE = 32 << 10;

  private ContentEncoding() {}

  /** The body as it came, as the application may ignore the header, and as it is meant. */
  static List<byte[]> undo(byte[] body, List<String> header, FieldValues found) {
    if (header.isEmpty() || body.length == 0) {
      return List.of(body);
    }
    var plain = new ByteArrayOutputStream();
    try {
      if (!unpack(body, header, packed -> copy(packed, body, plain))) {
        found.doubt();
      }
    } catch (IOException e) {
      found.doubt(); // A parser may have all that it needs before the damage.
    }
    return plain.size() == 0 ? List.of(body) : List.of(body, plain.toByteArray());
  }

  /** The same for the start of a body, which may be meant as nothing so far. */
  static List<byte[]> undoStart(byte[] start, List<String> header) {
    var plain = new ByteArrayOutputStream();
    boolean isPacked = start.length > 0 && coding(header).matches("gzip|x-gzip|deflate");
    try {
      if (isPacked) {
        unpack(start, header, packed -> copyStart(packed, plain));
      }
    } catch (IOException e) {
      isPacked = e instanceof EOFException || plain.size() > 0;
    }
    return isPacked ? List.of(start, plain.toByteArray()) : List.of(start);
  }

  private interface Copy {
    void from(InputStream packed) throws IOException;
  }

  private static String coding(List<String> header) {
    return String.join(",", header).strip().toLowerCase(Locale.ROOT);
  }

  /** Says whether the coding is known. */
  private static boolean unpack(byte[] body, List<String> header, Copy copy) throws IOException {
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

  private static void copyStart(InputStream packed, ByteArrayOutputStream plain)
      throws IOException {
    try (packed) {
      byte[] buffer = new byte[1024];
      int count;
      while (plain.size() < BufferedBody.START_BYTES && (count = packed.read(buffer)) >= 0) {
        plain.write(buffer, 0, count);
      }
    }
  }

  private static void copy(InputStream packed, byte[] body, ByteArrayOutputStream plain)
      throws IOException {
    try (packed) {
      byte[] buffer = new byte[1024];
      for (int count = packed.read(buffer); count >= 0; count = packed.read(buffer)) {
        plain.write(buffer, 0, count);
        if (plain.size() > BufferedBody.MAX_BYTES) {
          throw BufferedBody.tooLarge();
        }
        if (plain.size() > Math.max(ANY_BODY_MAY_GIVE, (long) MOST_TIMES * body.length)) {
          throw new BadBodyException(
              413, "The body inflates to more than " + MOST_TIMES + " times its size.");
        }
      }
    }
  }
}
