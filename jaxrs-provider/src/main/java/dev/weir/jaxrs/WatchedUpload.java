package dev.weir.jaxrs;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A request's body, which tells the exchange when it is waited for, and if it breaks off. */
final class WatchedUpload extends FilterInputStream {
  private final RestExchange rest;

  WatchedUpload(InputStream in, RestExchange rest) {
    super(in);
    this.rest = rest;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    rest.exchange().awaitsUpload(true);
    try {
      return in.read(bytes, offset, length);
    } catch (IOException e) {
      rest.loseUpload(e);
      throw e;
    } finally {
      rest.exchange().awaitsUpload(false);
    }
  }
}
