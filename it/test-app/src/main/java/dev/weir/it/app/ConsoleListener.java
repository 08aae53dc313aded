package dev.weir.it.app;

import dev.weir.Weir;
import dev.weir.console.ConsoleServlet;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletRegistration;

/** Registers a filter that refuses everything, and then a console, as Spring Boot would. */
public final class ConsoleListener implements ServletContextListener {
  private final Weir weir =
      Weir.builder().set("rules.all.match", "/*").set("rules.all.limit", "0").build();

  @Override
  public void contextInitialized(ServletContextEvent event) {
    ServletContext context = event.getServletContext();
    // Before the console is known, so that its initializer is of no help.
    context.setAttribute(Weir.class.getName(), weir);
    context.addFilter("weir", new WeirFilter(weir)).addMappingForUrlPatterns(null, true, "/*");
    ServletRegistration console = context.addServlet("console", new ConsoleServlet(weir));
    console.setInitParameter("token", "${TEST_SECRET}");
    console.addMapping("/weir/*");
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    weir.close();
  }
}
