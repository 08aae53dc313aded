package dev.weir.jaxrs;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A request's body, which tells its visit when it is waited for, and if it breaks off. */
final class Upload extends FilterInputStream {
  private final Visit visit;

  Upload(InputStream in, Visit visit) {
    super(in);
    this.visit = visit;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    visit.exchange().tracker().awaitsUpload(true);
    try {
      return in.read(bytes, offset, length);
    } catch (IOException e) {
      visit.loseUpload(e);
      throw e;
    } finally {
      visit.exchange().tracker().awaitsUpload(false);
    }
  }
}
