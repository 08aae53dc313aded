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
 * Shows the caches who the caller is to the servlet. Security frameworks sign a caller in by
 * wrapping the request, which a {@link WeirFilter} in front of them never sees. That matters only
 * for a caller who is signed in by no cookie or header that the caches heed, as with NTLM.
 *
 * <p>It also lets the caches and files stand in for an {@code ASYNC} dispatch that no {@link
 * WeirFilter} is mapped for. In a WAR this filter registers itself; on an embedded server, map it
 * behind all others.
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
    if (request.getDispatcherType() == DispatcherType.ASYNC && !AsyncDispatch.isRunning(request)) {
      AsyncDispatch.run((same, its) -> showCaller(same, its, chain), request, response);
    } else {
      showCaller(request, response, chain);
    }
  }

  private static void showCaller(
      ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    BackedResponse backed = BackedResponse.within(response);
    if (backed == null || !(request instanceof HttpServletRequest shown)) {
      chain.doFilter(request, response);
      return;
    }
    backed.see(shown);
    chain.doFilter(request, response);
    backed.see(shown);
  }
}
