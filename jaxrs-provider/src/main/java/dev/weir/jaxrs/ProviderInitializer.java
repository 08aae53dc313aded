package dev.weir.jaxrs;

import dev.weir.servlet.support.FinalHeaders;
import dev.weir.servlet.support.ServletDeployment;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Internal: hears from the servlet container of an application's start and stop. CXF shows its
 * features no servlet context, and neither it nor RESTEasy tells them of the stop.
 */
public final class ProviderInitializer implements ServletContainerInitializer {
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
    context.addFilter(StopFilter.class.getName(), new StopFilter(context));
    FinalHeaders.listen(context);
    context.addListener(
        new ServletContextListener() {
          @Override
          public void contextDestroyed(ServletContextEvent event) {
            RUNNING.remove(loader);
            new ServletDeployment(context).close();
          }
        });
  }

  /**
   * Mapped to nothing. Jetty waits for no request, but it destroys filters before servlets, so this
   * hears of the stop while the runtime can still write a refusal.
   */
  private static final class StopFilter implements Filter {
    private final ServletContext context;

    StopFilter(ServletContext context) {
      this.context = context;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(request, response);
    }

    @Override
    public void destroy() {
      new ServletDeployment(context).dismissWaiters();
    }
  }
}
