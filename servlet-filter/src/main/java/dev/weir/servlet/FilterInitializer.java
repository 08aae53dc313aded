package dev.weir.servlet;

import dev.weir.servlet.support.ServletDeployment;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Internal: adds Weir's listeners to a starting application, and closes its Weir at the end in case
 * it has no filter to do so.
 */
public final class FilterInitializer
    implements ServletContainerInitializer, ServletContextListener {
  @Override
  public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
    context.addListener(this);
    // Some containers allow no listener by the time of a filter's init.
    ErrorPageListener.listen(context);
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    new ServletDeployment(event.getServletContext()).close();
  }
}
