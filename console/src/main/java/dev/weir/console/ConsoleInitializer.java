package dev.weir.console;

import dev.weir.Weir;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextAttributeEvent;
import jakarta.servlet.ServletContextAttributeListener;
import jakarta.servlet.ServletRegistration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Internal: exempts the console's paths from all rules at start-up. A servlet that started on its
 * first request would never start while a rule, or a master switch that has outlasted a restart,
 * refuses every request.
 */
public final class ConsoleInitializer implements ServletContainerInitializer {
  @Override
  public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
    for (ServletRegistration servlet : ConsoleMappings.servlets(context)) {
      if (servlet instanceof ServletRegistration.Dynamic changeable) {
        changeable.setLoadOnStartup(1);
      }
    }
    // For a servlet that code registers after this, and for a Weir that comes after the servlet.
    context.addListener(
        new ServletContextAttributeListener() {
          @Override
          public void attributeAdded(ServletContextAttributeEvent event) {
            if (event.getName().equals(AuthenticatedServlet.WEIR_ATTRIBUTE)
                && event.getValue() instanceof Weir weir) {
              ConsoleMappings.servlets(context).forEach(servlet -> exempt(servlet, context, weir));
            }
          }
        });
  }

  private static void exempt(ServletRegistration servlet, ServletContext context, Weir weir) {
    try {
      weir.control().exempt(ConsoleMappings.of(servlet, context));
    } catch (IllegalArgumentException e) {
      // The servlet says so, and does not start.
    }
  }
}
