package dev.weir.it.app;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;

/** Has the end of each request written to its journal. It stands behind Weir's filter. */
public final class JournalFilter extends HttpFilter {
  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      Journal.of(request.getHeader(Journal.HEADER))
          .watch(Collections.list(request.getAttributeNames()).stream().map(request::getAttribute));
    }
    chain.doFilter(request, response);
  }
}
