package dev.weir.jaxrs;

import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Internal: hears from the servlet container of an application's start and stop. CXF shows its
 * features no servlet context, and neither it nor RESTEasy tells them of the stop.
 */
public final class ContextWatcher implements ServletContainerInitializer {
  // By class loader, since applications may share this jar.
  private static final Map<ClassLoader, ServletContext> RUNNING = new ConcurrentHashMap<>();

  /** The context of the calling thread's application, if the container has announced it. */
  static @Nullable ServletContext current() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return loader == null ? null : RUNNING.get(loader);
  }

  @Override
  public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
    ClassLoader loader = context.getClassLoader();
    RUNNING.put(loader, context);
    context.addListener(
        new ServletContextListener() {
          @Override
          public void contextDestroyed(ServletContextEvent event) {
            RUNNING.remove(loader);
            ServletHost.deployment(context).close();
          }
        });
  }
}
