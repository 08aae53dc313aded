package dev.weir.it.app;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Ends a request in the way that the parameter "by" names, or hands it to the path in "to". */
public final class DispatchingServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String to = request.getParameter("to");
    switch (request.getParameter("by")) {
      case "forward" -> request.getRequestDispatcher(to).forward(request, response);
      case "include" -> request.getRequestDispatcher(to).include(request, response);
      case "async-dispatch" -> request.startAsync().dispatch(to);
      case "async-complete" -> {
        AsyncContext async = request.startAsync();
        async.start(async::complete);
      }
      case "send-error" -> response.sendError(HttpServletResponse.SC_CONFLICT);
      case "reset" -> response.reset();
      default -> throw new ServletException("The application failed, as it was asked to");
    }
  }
}
