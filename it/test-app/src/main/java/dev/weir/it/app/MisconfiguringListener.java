package dev.weir.it.app;

import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Has the application's Weir built, and then adds a filter with a wrong limit. */
public final class MisconfiguringListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    ServletContext context = event.getServletContext();
    WeirFilter.weir(context);
    var filter = context.addFilter("late", WeirFilter.class);
    filter.setInitParameter("limit", "many");
    filter.addMappingForUrlPatterns(null, true, "/*");
  }
}
