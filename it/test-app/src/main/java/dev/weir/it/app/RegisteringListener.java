package dev.weir.it.app;

import dev.weir.Weir;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Builds a Weir in Java and registers its filter, as an application without web.xml does. */
public final class RegisteringListener implements ServletContextListener {
  private final Weir weir =
      Weir.builder().set("rules.coded.match", "/*").set("rules.coded.limit", "2/h").build();

  @Override
  public void contextInitialized(ServletContextEvent event) {
    event
        .getServletContext()
        .addFilter("weir", new WeirFilter(weir))
        .addMappingForUrlPatterns(null, true, "/*");
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    weir.close();
  }
}
