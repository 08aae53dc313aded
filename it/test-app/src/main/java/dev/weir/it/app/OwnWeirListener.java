package dev.weir.it.app;

import dev.weir.Weir;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/**
 * Puts a filter on a Weir of its own in front of all others. With the context-param "pinned", a
 * second one behind them decides its rule.
 */
public final class OwnWeirListener implements ServletContextListener {
  private final Weir weir =
      Weir.builder()
          .set("rules.own.match", "/*")
          .set("rules.own.by", "user")
          .set("rules.own.limit", "3/h")
          .set("rules.all.match", "/*")
          .set("rules.all.limit", "99/h")
          .build();

  @Override
  public void contextInitialized(ServletContextEvent event) {
    ServletContext context = event.getServletContext();
    context.addFilter("a", new WeirFilter(weir)).addMappingForUrlPatterns(null, false, "/api/*");
    if (context.getInitParameter("pinned") != null) {
      context
          .addFilter("b", new WeirFilter(weir, "own"))
          .addMappingForUrlPatterns(null, true, "/api/*");
    }
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    weir.close();
  }
}
