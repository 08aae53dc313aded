package dev.weir.it.app;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;

/** Stands in front of Weir, and does what the header Test-Outer says. It is the error page too. */
public final class OuterFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String deed = requireNonNullElse(request.getHeader("Test-Outer"), "");
    if (request.getDispatcherType() == DispatcherType.ERROR) {
      if (deed.equals("error-page")) {
        response.setStatus(401);
      }
      return;
    }
    try {
      chain.doFilter(
          deed.equals("unreadable") ? new Unreadable(request) : request,
          deed.equals("disguise") ? new Disguised(response) : response);
    } catch (IOException | ServletException | RuntimeException e) {
      if (!deed.startsWith("catch-")) {
        throw e;
      }
      response.setStatus(Integer.parseInt(deed.substring("catch-".length())));
    }
    if (deed.equals("rewrite")) {
      response.setStatus(401);
    } else if (deed.equals("throw") && !response.isCommitted()) {
      throw new IllegalStateException("The filter failed, as it was asked to");
    }
  }

  /** Sends 401, and shows those behind it 200. */
  private static final class Disguised extends HttpServletResponseWrapper {
    Disguised(HttpServletResponse response) {
      super(response);
      response.setStatus(401);
    }

    @Override
    public void setStatus(int status) {}

    @Override
    public int getStatus() {
      return 200;
    }
  }

  private static final class Unreadable extends HttpServletRequestWrapper {
    Unreadable(HttpServletRequest request) {
      super(request);
    }

    @Override
    public ServletInputStream getInputStream() {
      return new ServletInputStream() {
        @Override
        public int read() {
          throw new IllegalStateException("The stream failed, as it was asked to");
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
          return read();
        }

        @Override
        public boolean isFinished() {
          return false;
        }

        @Override
        public boolean isReady() {
          return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {}
      };
    }
  }
}
