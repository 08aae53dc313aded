package dev.weir.demo;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;

/** Gives the page the rules file that Weir runs on. A real shop would keep it private. */
public final class RulesServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setContentType("text/plain;charset=UTF-8");
    try (InputStream rules = getServletContext().getResourceAsStream("/WEB-INF/weir.yaml")) {
      rules.transferTo(response.getOutputStream());
    }
  }
}
