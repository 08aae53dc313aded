package dev.weir.it.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Compresses a response's stream, and says so only at its first byte, and with no Vary. */
public abstract class GzipFilter extends HttpFilter {
  abstract boolean isAskedFor(HttpServletRequest request);

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (isAskedFor(request) && "gzip".equals(request.getHeader("Accept-Encoding"))) {
      var compressed = new Compressed(response);
      chain.doFilter(request, compressed);
      compressed.gzip().finish();
    } else {
      chain.doFilter(request, response);
    }
  }

  /**
   * For {@code gzip=front}. It also gives each response a stamp of its own, and for {@code
   * default=public} that {@code Cache-Control}. For {@code last=NAME:VALUE} it adds that header as
   * late as it can.
   */
  public static final class InFront extends GzipFilter {
    @Override
    boolean isAskedFor(HttpServletRequest request) {
      return String.valueOf(request.getQueryString()).contains("gzip=front");
    }

    @Override
    protected void doFilter(
        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      response.setHeader("X-Stamp", Page.serial());
      request.setAttribute("stamped", true);
      if (String.valueOf(request.getQueryString()).contains("default=public")) {
        response.setHeader("Cache-Control", "public");
      }
      String[] last = String.valueOf(request.getQueryString()).split("last=", 2);
      if (last.length == 1) {
        super.doFilter(request, response, chain);
        return;
      }
      var late = new LateHeader(response, last[1]);
      chain.doFilter(request, late);
      late.add();
    }
  }

  /** For {@code gzip=behind}, unless a JAX-RS runtime serves the page. */
  public static final class Behind extends GzipFilter {
    @Override
    boolean isAskedFor(HttpServletRequest request) {
      return request.getServletPath().endsWith(".page")
          && String.valueOf(request.getQueryString()).contains("gzip=behind");
    }
  }

  private static final class Compressed extends HttpServletResponseWrapper {
    private @Nullable GZIPOutputStream gzip;

    Compressed(HttpServletResponse response) {
      super(response);
    }

    GZIPOutputStream gzip() throws IOException {
      if (gzip == null) {
        super.setHeader("Content-Encoding", "gzip");
        gzip = new GZIPOutputStream(super.getOutputStream());
      }
      return gzip;
    }

    @Override
    public void setContentLength(int length) {}

    @Override
    public void setContentLengthLong(long length) {}

    @Override
    public void setHeader(String name, String value) {
      if (!name.equalsIgnoreCase("Content-Length")) {
        super.setHeader(name, value);
      }
    }

    @Override
    public void addHeader(String name, String value) {
      if (!name.equalsIgnoreCase("Content-Length")) {
        super.addHeader(name, value);
      }
    }

    @Override
    public ServletOutputStream getOutputStream() {
      return new ServletOutputStream() {
        @Override
        public void write(int b) throws IOException {
          gzip().write(b);
        }

        @Override
        public boolean isReady() {
          return true;
        }

        @Override
        public void setWriteListener(WriteListener listener) {
          throw new UnsupportedOperationException();
        }
      };
    }
  }
}
