package dev.weir.it.app;

import dev.weir.servlet.LastFilter;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Runs the initializer of the filter's jar, which the test WARs' ordering leaves out. */
public final class LastFilterListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    new LastFilter().onStartup(null, event.getServletContext());
  }
}
