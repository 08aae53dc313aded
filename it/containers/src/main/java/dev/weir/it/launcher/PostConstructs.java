package dev.weir.it.launcher;

import jakarta.annotation.PostConstruct;
import java.lang.reflect.Method;
import org.eclipse.jetty.util.Decorator;

/** Runs an endpoint's {@code @PostConstruct}, which Jetty leaves to a decorator such as CDI's. */
final class PostConstructs implements Decorator {
  @Override
  public <T> T decorate(T object) {
    for (Method method : object.getClass().getMethods()) {
      if (method.isAnnotationPresent(PostConstruct.class)) {
        try {
          method.invoke(object);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    return object;
  }

  @Override
  public void destroy(Object object) {}
}
