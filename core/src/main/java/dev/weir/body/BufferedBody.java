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
 * That is all of the body, unless it is too large, broke off or found no room. Such a request may
 * still reach the application: if the body is of another kind than the rule reads, or the rule is
 * in shadow mode.
 *
 * <p>Room for a declared length is taken before the first byte is read, so that many half-read
 * bodies do not wait for each other. A body without a length, or with more bytes than it declares,
 * is taken for a small one until it turns out not to be.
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

  /** A body of this size most often comes with the request's head, or just after it. */
  private static final int SMALL_BYTES = 16 << 10;

  private final BodyRoom room;
  private final long declaredLength;
  private byte[] bytes = {};
  private boolean hasLackedRoom;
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

  private BufferedBody(BodyRoom room, long declaredLength) {
    this.room = room;
    this.declaredLength = declaredLength;
  }

  /**
   * Reads to the end, or to one byte past the maximum. The declared length is 0 if there is none,
   * and may be wrong behind a filter.
   *
   * @throws NoRoomException if the body has not been opened
   */
  static BufferedBody read(
      RequestWithBody request, BodyRoom room, long declaredLength, int maxBytes) {
    var buffered = new BufferedBody(room, declaredLength);
    long plainLength = request.plainBodyLength();
    boolean isSmall = plainLength >= 0 && plainLength <= SMALL_BYTES;
    try {
      if (!room.hold(buffered.nextLength(maxBytes) + 1L) || !(isSmall || room.beginWait())) {
        throw new NoRoomException();
      }
      InputStream stream = request.openBody();
      buffered.rest = stream;
      boolean hasArrived = isSmall && buffered.readArrived(stream, (int) plainLength);
      while (buffered.hasMore(maxBytes) && !buffered.hasLackedRoom) {
        int length = buffered.nextLength(maxBytes);
        if (room.hold(length + 1L) && (hasArrived || room.beginWait())) {
          buffered.readUpTo(stream, length);
        } else {
          buffered.hasLackedRoom = true;
        }
      }
    } catch (IOException e) {
      buffered.failure = e;
    } finally {
      room.endWait();
      room.hold(buffered.bytes.length);
    }
    return buffered;
  }

  /** Reads what takes no waiting, and returns whether that is the whole length. */
  private boolean readArrived(InputStream stream, int length) throws IOException {
    byte[] arrived = new byte[length];
    int count = 0;
    while (count < length) {
      int ready = Math.min(stream.available(), length - count);
      int read = ready > 0 ? stream.read(arrived, count, ready) : 0;
      if (read <= 0) {
        break;
      }
      count += read;
    }
    bytes = count == length ? arrived : Arrays.copyOf(arrived, count);
    return count == length;
  }

  private boolean hasMore(int maxBytes) {
    return rest != null && bytes.length <= maxBytes;
  }

  /** The length to make room for and to read to, given what has been read. */
  private int nextLength(int maxBytes) {
    if (declaredLength > 0 && bytes.length <= declaredLength) {
      return (int) Math.min(declaredLength, maxBytes);
    }
    return Math.min(
        maxBytes,
        bytes.length <= SMALL_BYTES ? SMALL_BYTES : Math.max(MAX_BYTES, 2 * bytes.length));
  }

  private void readUpTo(InputStream stream, int length) throws IOException {
    byte[] more = stream.readNBytes(length + 1 - bytes.length);
    if (bytes.length == 0) {
      bytes = more;
    } else if (more.length > 0) {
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
    requireSearchable();
    if (rest != null || bytes.length > MAX_BYTES) {
      throw tooLarge();
    }
    return bytes;
  }

  byte[] start() {
    requireSearchable();
    return Arrays.copyOf(bytes, Math.min(bytes.length, START_BYTES));
  }

  private void requireSearchable() {
    if (failure != null) {
      throw new BadBodyException(400, "The request's body broke off.");
    }
    if (hasLackedRoom) {
      throw new NoRoomException();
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
    while (rest != null && bytes.length <= MAX_FORM_BYTES) {
      int length = nextLength(MAX_FORM_BYTES);
      if (!room.hold(2L * length)) { // The fields and parts are a second copy.
        throw new IllegalStateException("There is no room to parse the form just now");
      }
      readUpTo(rest, length);
    }
    if (rest != null) {
      throw new IllegalStateException("The form is larger than 16 MiB");
    }
    return bytes;
  }

  /** Whether there was no body, or none left. */
  public boolean isEmpty() {
    return bytes.length == 0 && failure == null && rest == null;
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
