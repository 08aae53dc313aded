package dev.weir.it.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gets to a body before Weir, in the way that the header Test-Peek names. */
public final class PeekingFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String way = request.getHeader("Test-Peek");
    if ("parameter".equals(way)) {
      request.getParameter("token");
    } else if ("reader".equals(way)) {
      request.getReader();
    } else if ("writer".equals(way)) {
      response.getWriter().print("The top of each page");
    } else if ("rewrite".equals(way)) {
      request = new Rewritten(request);
    } else if ("copy".equals(way)) {
      request = new Copied(request);
    } else if ("wrap".equals(way)) {
      request = new Wrapped(request);
    }
    chain.doFilter(request, response);
  }

  /** Passes the container's stream on in one of its own, as a filter does that counts bytes. */
  private static final class Wrapped extends HttpServletRequestWrapper {
    Wrapped(HttpServletRequest request) {
      super(request);
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
      ServletInputStream in = super.getInputStream();
      return new ServletInputStream() {
        @Override
        public int read() throws IOException {
          return in.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          return in.read(into, offset, length);
        }

        @Override
        public boolean isFinished() {
          return in.isFinished();
        }

        @Override
        public boolean isReady() {
          return in.isReady();
        }

        @Override
        public void setReadListener(ReadListener listener) {
          in.setReadListener(listener);
        }
      };
    }
  }

  /** Takes tags out of parameters. */
  private static final class Rewritten extends HttpServletRequestWrapper {
    Rewritten(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable String getParameter(String name) {
      String value = super.getParameter(name);
      return value == null ? null : value.replace("<b>", "");
    }
  }

  /** Keeps the body, and gives all of it to each reader. */
  private static final class Copied extends HttpServletRequestWrapper {
    private final byte[] body;

    Copied(HttpServletRequest request) throws IOException {
      super(request);
      body = request.getInputStream().readAllBytes();
    }

    @Override
    public ServletInputStream getInputStream() {
      var in = new ByteArrayInputStream(body);
      return new ServletInputStream() {
        @Override
        public int read() {
          return in.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) {
          return in.read(into, offset, length);
        }

        @Override
        public boolean isFinished() {
          return in.available() == 0;
        }

        @Override
        public boolean isReady() {
          return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {
          throw new UnsupportedOperationException();
        }
      };
    }
  }
}
