package dev.weir.benchmarks.filter;

import static java.nio.charset.StandardCharsets.US_ASCII;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.ByteArrayInputStream;

/** A request's body of many small fields, the last of which names the user. */
final class Upload extends ServletInputStream {
  final String type;
  final byte[] bytes;
  private final int userAt;
  private ByteArrayInputStream rest;

  private Upload(String type, int size, String head, String field, String tail) {
    this.type = type;
    String end = tail.replace("USER", user(0));
    int room = size - head.length() - end.length() + "PAD".length();
    String text =
        head
            + field.repeat(room / field.length())
            + end.replace("PAD", "x".repeat(room % field.length()));
    bytes = text.getBytes(US_ASCII);
    userAt = text.lastIndexOf(user(0));
    rest = new ByteArrayInputStream(bytes);
  }

  /** Fields are long enough for 1 MiB of them to stay below the limit of 10,000. */
  static Upload form(int size) {
    String field = "note=" + "some+words%21".repeat(8) + "&";
    return new Upload("application/x-www-form-urlencoded", size, "", field, "pad=PAD&user=USER");
  }

  static Upload json(int size) {
    String item = "{\"id\":12345,\"name\":\"some words\",\"paid\":true},";
    String tail = "\"PAD\"],\"user\":\"USER\"}";
    return new Upload("application/json", size, "{\"items\":[", item, tail);
  }

  /** All names have one length. */
  static String user(int n) {
    return "user%06d".formatted(n);
  }

  void rewindFor(String user) {
    System.arraycopy(user.getBytes(US_ASCII), 0, bytes, userAt, user.length());
    rest.reset();
  }

  @Override
  public int read() {
    return rest.read();
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    return rest.read(into, offset, length);
  }

  @Override
  public int available() {
    return rest.available();
  }

  @Override
  public boolean isFinished() {
    return rest.available() == 0;
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setReadListener(ReadListener listener) {
    throw new UnsupportedOperationException();
  }
}
