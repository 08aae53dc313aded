package dev.weir.servlet;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/**
 * Internal: registers {@link LastFilter} in a container that reads this jar's web fragment but runs
 * no initializers, as Jetty does without its annotations module.
 */
public final class FragmentListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    new LastFilter().onStartup(null, event.getServletContext());
  }
}
