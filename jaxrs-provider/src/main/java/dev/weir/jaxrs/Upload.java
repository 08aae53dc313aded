package dev.weir.jaxrs;

import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Internal, and public only because runtimes call it by reflection. Notes a request's body that
 * breaks off, which they answer with a 500 of their own.
 */
public final class Upload implements ReaderInterceptor {
  Upload() {}

  @Override
  public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
    if (context.getProperty(Visit.PROPERTY) instanceof Visit visit && visit.passage().needsEnd()) {
      context.setInputStream(new Watched(context.getInputStream(), visit));
    }
    return context.proceed();
  }

  private static final class Watched extends FilterInputStream {
    private final Visit visit;

    Watched(InputStream in, Visit visit) {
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
}
