package dev.weir.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind the application's filters, where it is known who the caller is. Security frameworks
 * sign a caller in by wrapping the request, which a {@link WeirFilter} in front of them never sees.
 * So that filter leaves the rules that read the caller to this one, which also shows the caller to
 * caches and breakers, and lets fallbacks answer for an {@code ASYNC} dispatch that fails.
 *
 * <p>In a WAR this filter registers itself. On an embedded server, map it behind all others, for
 * {@code REQUEST}, {@code FORWARD} and {@code ASYNC}. It has no settings.
 */
public final class LastFilter implements Filter, ServletContainerInitializer {
  @Override
  public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
    FilterRegistration.Dynamic filter = context.addFilter(LastFilter.class.getName(), this);
    if (filter != null) {
      filter.setAsyncSupported(true);
      // Filters that are mapped by servlet name run after all that are mapped by path.
      filter.addMappingForServletNames(
          EnumSet.of(DispatcherType.REQUEST, DispatcherType.FORWARD, DispatcherType.ASYNC),
          true,
          "*");
    }
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (RulesBehindSignIn.existFor(request)) {
      RulesBehindSignIn.decide(request, response, (req, res) -> callServlet(req, res, chain));
    } else {
      callServlet(request, response, chain);
    }
  }

  private static void callServlet(
      ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.ASYNC && !AsyncDispatch.isRunning(request)) {
      AsyncDispatch.run((req, res) -> showCaller(req, res, chain), request, response);
    } else {
      showCaller(request, response, chain);
    }
  }

  private static void showCaller(
      ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    WatchedResponse watched = WatchedResponse.withFallback(response);
    if (watched == null || !(request instanceof HttpServletRequest shown)) {
      FailureWatch.watch(request, response, chain);
      return;
    }
    watched.recheckCaller(shown);
    FailureWatch.watch(request, response, chain);
    watched.recheckCaller(shown);
  }
}
