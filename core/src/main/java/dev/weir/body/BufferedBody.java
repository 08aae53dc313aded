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
 * What has been read of a body. That is all of it, unless it is too large or broke off. Those go on
 * too if they are of another kind than a rule reads, or if the rule is in shadow mode.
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
  private Map<String, List<String>> serversFields = Map.of();

  /** Where the bytes came from, which decides how the application gets them. */
  public enum Origin {
    /** The container, which has them back and parses a form itself. */
    CONTAINER,
    /** A filter that gives each reader a new stream of the whole body. */
    COPYING_FILTER,
    OTHER
  }

  private BufferedBody() {}

  /** Reads to the end, or to just past the most. A filter may have made the length untrue. */
  static BufferedBody read(RequestWithBody request, int likelyLength, int most) {
    var content = new BufferedBody();
    try {
      content.rest = request.openBody();
      content.readUpTo(likelyLength);
      content.readUpTo(most);
    } catch (IOException e) {
      content.failure = e;
    }
    return content;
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

  /** What is held, not copied. */
  public ByteBuffer held() {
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

  /** Notes what the container has made of a form that Weir might read in another way. */
  public void setServersFields(Map<String, List<String>> fields) {
    serversFields = fields;
  }

  Map<String, List<String>> serversFields() {
    return serversFields;
  }

  /** The body, to parse it in the container's place. */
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

  /** How many bytes are held. */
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
