package dev.weir.it.app;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.time.Duration;

/** Makes Tomcat cache files for an hour, not five seconds, and logs where it has unpacked them. */
public final class ResourceCacheListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    ServletContext context = event.getServletContext();
    Object resources = context.getAttribute("org.apache.catalina.resources");
    try {
      resources
          .getClass()
          .getMethod("setCacheTtl", long.class)
          .invoke(resources, Duration.ofHours(1).toMillis());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    context.log("unpacked in <" + context.getRealPath("/") + ">");
  }
}
