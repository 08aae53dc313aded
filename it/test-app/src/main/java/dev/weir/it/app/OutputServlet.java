package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;

/** Gives the same answer each time, in the way that the parameter "way" names. */
public final class OutputServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    response.setContentType("text/plain");
    switch (request.getParameter("way")) {
      case "formatted" -> {
        response.setLocale(Locale.GERMANY);
        response.getWriter().printf("%,.1f ", 1234.5).format(Locale.US, "%,.1f", 1234.5);
      }
      case "forward-and-dispatch" -> forwardAndDispatch(request, response);
      case "buffer" -> {
        ByteBuffer bytes = UTF_8.encode("not this café").position("not this ".length());
        Servlet61.call(ServletOutputStream.class, response.getOutputStream(), "write", bytes);
      }
      case "charset" -> {
        Servlet61.call(ServletResponse.class, response, "setCharacterEncoding", UTF_8);
        response.getWriter().print("café");
      }
      case "redirect" -> {
        response.getWriter().print("kept");
        response.setStatus(500);
        Servlet61.call(HttpServletResponse.class, response, "sendRedirect", "/there", 303, false);
      }
      default -> throw new IllegalArgumentException("no such way");
    }
  }

  private static void forwardAndDispatch(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      request.getRequestDispatcher("/forwarded").forward(request, response);
    } else if (request.getDispatcherType() == DispatcherType.FORWARD) {
      AsyncContext async = request.startAsync();
      async.dispatch();
    } else {
      String uri = request.getRequestURI();
      response.getWriter().print(uri.substring(uri.lastIndexOf('/')));
    }
  }
}
