package dev.weir.servlet;

import dev.weir.servlet.support.FinalHeaders;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequestAttributeEvent;
import jakarta.servlet.ServletRequestAttributeListener;

/**
 * Hears that an error page is about to be sent. Tomcat sends that of a dispatch which threw before
 * it calls any async listener, and only the error's attributes give that away.
 */
final class ErrorPageListener implements ServletRequestAttributeListener {
  /** Adds this and the listener for final headers to an application that is starting. */
  static void listen(ServletContext context) {
    FinalHeaders.listen(context);
    FinalHeaders.addOnce(context, new ErrorPageListener());
  }

  @Override
  public void attributeAdded(ServletRequestAttributeEvent event) {
    String name = event.getName();
    if (name.equals(RequestDispatcher.ERROR_EXCEPTION)
        || name.equals(RequestDispatcher.ERROR_STATUS_CODE)) {
      AsyncEnd.of(event.getServletRequest()).forEach(AsyncEnd::beforeErrorPage);
    }
  }
}
