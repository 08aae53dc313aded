package dev.weir.jaxrs;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Where applications share the provider's jar, it outlives each of them. */
class ProviderInitializerTest {
  private final List<ServletContextListener> listeners = new ArrayList<>();

  private ServletContext context() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return (ServletContext)
        Proxy.newProxyInstance(
            loader,
            new Class<?>[] {ServletContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getClassLoader" -> loader;
                  case "getInitParameterNames" -> Collections.emptyEnumeration();
                  case "addListener" ->
                      arguments[0] instanceof ServletContextListener listener
                          && listeners.add(listener);
                  default -> null;
                });
  }

  @Test
  void anUndeployedApplicationIsForgotten() {
    ServletContext context = context();
    new ProviderInitializer().onStartup(null, context);
    assertThat(ProviderInitializer.current()).isSameAs(context);

    listeners.forEach(listener -> listener.contextDestroyed(new ServletContextEvent(context)));

    assertThat(ProviderInitializer.current()).isNull();
  }
}
