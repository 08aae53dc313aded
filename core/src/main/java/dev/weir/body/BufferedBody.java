package dev.weir.body;

import dev.weir.spi.RequestWithBody;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that Weir has read of a request's body, kept so that the application can read them too.
 * That is all of the body, unless it is too large or broke off. Such a request may still reach the
 * application: if the body is of another kind than the rule reads, or the rule is in shadow mode.
 */
public final class BufferedBody {
  /** The request attribute that carries this over dispatches and front ends. */
  public static final String ATTRIBUTE = BufferedBody.class.getName();

  /** The most bytes that are searched for a field. */
  static final int MAX_BYTES = 1 << 20;

  /** The bytes that are looked at to tell whether a body that is too large is JSON. */
  static final int START_BYTES = 32 << 10;

  /** The most bytes that are held to parse, for the application, a form that is too large. */
  private static final int MAX_FORM_BYTES = 16 << 20;

  private byte[] bytes = {};
  private @Nullable InputStream rest;
  private @Nullable IOException failure;
  private Origin origin = Origin.OTHER;
  private Map<String, List<String>> serverFields = Map.of();

  /** Where the bytes came from, which decides how the application gets them. */
  public enum Origin {
    /** The server, which has been given them back and parses a form itself. */
    SERVER,
    /** A filter that gives each reader a new stream of the whole body. */
    COPYING_FILTER,
    OTHER
  }

  private BufferedBody() {}

  /**
   * Reads to the end, or to one byte past the maximum. The likely length may be wrong behind a
   * filter.
   */
  static BufferedBody read(RequestWithBody request, int likelyLength, int maxBytes) {
    var buffered = new BufferedBody();
    try {
      buffered.rest = request.openBody();
      buffered.readUpTo(likelyLength);
      buffered.readUpTo(maxBytes);
    } catch (IOException e) {
      buffered.failure = e;
    }
    return buffered;
  }

  private void readUpTo(int length) throws IOException {
    if (rest == null || bytes.length > length) {
      return;
    }
    byte[] more = rest.readNBytes(length + 1 - bytes.length);
    if (bytes.length == 0) {
      bytes = more;
    } else {
      bytes = Arrays.copyOf(bytes, bytes.length + more.length);
      System.arraycopy(more, 0, bytes, bytes.length - more.length, more.length);
    }
    if (bytes.length <= length) {
      rest = null;
    }
  }

  static BadBodyException tooLarge() {
    return new BadBodyException(413, "The request's body is larger than 1 MiB.");
  }

  /** The body, to search it. */
  byte[] searchable() {
    requireUnbroken();
    if (rest != null || bytes.length > MAX_BYTES) {
      throw tooLarge();
    }
    return bytes;
  }

  byte[] start() {
    requireUnbroken();
    return Arrays.copyOf(bytes, Math.min(bytes.length, START_BYTES));
  }

  private void requireUnbroken() {
    if (failure != null) {
      throw new BadBodyException(400, "The request's body broke off.");
    }
  }

  /** The bytes that have been read, not copied. */
  public ByteBuffer buffer() {
    return ByteBuffer.wrap(bytes);
  }

  public boolean isBroken() {
    return failure != null;
  }

  public Origin origin() {
    return origin;
  }

  public void setOrigin(Origin origin) {
    this.origin = origin;
  }

  /** Notes the fields that the server found in a form that Weir might parse differently. */
  public void setServerFields(Map<String, List<String>> fields) {
    serverFields = fields;
  }

  Map<String, List<String>> serverFields() {
    return serverFields;
  }

  /** The whole body, to parse it in the server's place. */
  byte[] whole() throws IOException {
    if (failure != null) {
      throw failure;
    }
    readUpTo(MAX_FORM_BYTES);
    if (rest != null) {
      throw new IllegalStateException("The form is larger than 16 MiB");
    }
    return bytes;
  }

  /** Whether there was no body, or none left. */
  public boolean isEmpty() {
    return bytes.length == 0 && failure == null;
  }

  /** The server's own stream, if that has more to give. */
  public @Nullable InputStream rest() {
    return failure == null ? rest : null;
  }

  /** How many bytes have been read. */
  public int length() {
    return bytes.length;
  }

  /** The body from its start. It fails if the upload did. */
  public InputStream replay() {
    IOException failure = this.failure;
    if (failure != null) {
      return new InputStream() {
        @Override
        public int read() throws IOException {
          throw failure;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          throw failure;
        }
      };
    }
    var held = new ByteArrayInputStream(bytes);
    return rest == null ? held : new SequenceInputStream(held, rest);
  }
}
