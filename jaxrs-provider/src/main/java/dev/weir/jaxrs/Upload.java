package dev.weir.jaxrs;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A request's body, which tells its visit if it breaks off. */
final class Upload extends FilterInputStream {
  private final Visit visit;

  Upload(InputStream in, Visit visit) {
    super(in);
    this.visit = visit;
  }

  @Override
  public int read() throws IOException {
    try {
      return in.read();
    } catch (IOException e) {
      visit.loseUpload(e);
      throw e;
    }
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    try {
      return in.read(bytes, offset, length);
    } catch (IOException e) {
      visit.loseUpload(e);
      throw e;
    }
  }
}
