package dev.weir.jaxrs;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.GenericType;
import java.lang.reflect.Type;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import org.glassfish.grizzly.http.server.Request;
import org.glassfish.jersey.InjectionManagerProvider;
import org.glassfish.jersey.internal.inject.InjectionManager;
import org.glassfish.jersey.internal.util.collection.Ref;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.model.Invocable;
import org.glassfish.jersey.server.spi.AbstractContainerLifecycleListener;
import org.glassfish.jersey.server.spi.Container;
import org.jspecify.annotations.Nullable;

/** Jersey 3.1 and 4. */
final class Jersey implements RestRuntime {
  private final InjectionManager beans;
  private final Host host;
  private final Supplier<ServerRequest> serverRequests;

  Jersey(FeatureContext context) {
    beans = InjectionManagerProvider.getInjectionManager(context);
    boolean isServlet = RestRuntime.hasServletApi() && OnServlet.isInUse(beans);
    host = isServlet ? ServletHost.find(beans::getInstance, "org.glassfish.jersey.") : new Host();
    if (isServlet) {
      serverRequests = () -> OnServlet.serverRequest(beans);
    } else if (RestRuntime.has("org.glassfish.grizzly.http.server.Request")) {
      serverRequests = () -> OnGrizzly.serverRequest(beans);
    } else {
      serverRequests = () -> () -> null;
    }
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public void start(FeatureContext context, AnnotationCheck annotations, Runnable stop) {
    // Jersey shows dynamic features no class that has only locators.
    context.getConfiguration().getClasses().forEach(annotations::check);
    context.getConfiguration().getInstances().forEach(bean -> annotations.check(bean.getClass()));
    context.register(new Shutdown(stop));
  }

  @Override
  public ServerRequest serverRequest(ContainerRequestContext request) {
    return serverRequests.get();
  }

  @Override
  public ResourceMethod method(ContainerRequestContext request) {
    return of(((ContainerRequest) request).getUriInfo().getMatchedResourceMethod().getInvocable());
  }

  @Override
  public List<ResourceMethod> locators(ContainerRequestContext request) {
    var locators = ((ContainerRequest) request).getUriInfo().getMatchedResourceLocators();
    return locators.isEmpty()
        ? List.of()
        : locators.stream().map(locator -> of(locator.getInvocable())).toList();
  }

  private static ResourceMethod of(Invocable invocable) {
    return new ResourceMethod(
        invocable.getHandler().getHandlerClass(), invocable.getHandlingMethod());
  }

  @Override
  public @Nullable Object currentProperty(String name) {
    return beans.getInstance(ContainerRequest.class).getProperty(name);
  }

  @Override
  public void watch(RestExchange rest) {
    var request = (ContainerRequest) rest.view().request();
    request.setWriter(new JerseyWriter(request.getResponseWriter(), rest));
  }

  /** Jersey buffers a form before any interceptor sees it. */
  @Override
  public void admitted(RestExchange rest) {
    ContainerRequestContext request = rest.view().request();
    if (request.getHeaderString("Content-Type") != null) {
      request.setEntityStream(new WatchedUpload(request.getEntityStream(), rest));
    }
  }

  public static final class Shutdown extends AbstractContainerLifecycleListener {
    private final Runnable stop;

    private Shutdown(Runnable stop) {
      this.stop = stop;
    }

    @Override
    public void onShutdown(Container container) {
      stop.run();
    }
  }

  /** Loaded only where the Servlet API is there. */
  private static final class OnServlet {
    private static final Type REQUEST = new GenericType<Ref<HttpServletRequest>>() {}.getType();
    private static final Type RESPONSE = new GenericType<Ref<HttpServletResponse>>() {}.getType();

    static boolean isInUse(InjectionManager beans) {
      return beans.getInstance(ServletContext.class) != null;
    }

    static ServerRequest serverRequest(InjectionManager beans) {
      Ref<Object> request = beans.getInstance(REQUEST);
      return ServletServerRequest.of(
          request.get(), () -> beans.<Ref<?>>getInstance(RESPONSE).get(), request::set);
    }
  }

  /** Loaded only where Grizzly is there, which does not mean that it is the server. */
  private static final class OnGrizzly {
    private static final String CERTIFICATES = "jakarta.servlet.request.X509Certificate";
    private static final Type REQUEST = new GenericType<Ref<Request>>() {}.getType();

    static ServerRequest serverRequest(InjectionManager beans) {
      Ref<Request> request = beans.getInstance(REQUEST);
      if (request == null) {
        return () -> null;
      }
      Request grizzly = request.get();
      String peer = grizzly.getRemoteAddr();
      return new ServerRequest() {
        @Override
        public String peer() {
          return peer;
        }

        @Override
        public boolean showsCertificates() {
          return true;
        }

        @Override
        public @Nullable X509Certificate certificate() {
          return grizzly.isSecure()
                  && grizzly.getAttribute(CERTIFICATES) instanceof X509Certificate[] chain
                  && chain.length > 0
              ? chain[0]
              : null;
        }
      };
    }
  }
}
