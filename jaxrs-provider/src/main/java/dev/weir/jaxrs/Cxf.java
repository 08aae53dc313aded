package dev.weir.jaxrs;

import dev.weir.spi.Outcome;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.cxf.interceptor.OutgoingChainInterceptor;
import org.apache.cxf.io.DelegatingInputStream;
import org.apache.cxf.jaxrs.impl.PropertyHolderFactory;
import org.apache.cxf.jaxrs.model.MethodInvocationInfo;
import org.apache.cxf.jaxrs.model.OperationResourceInfo;
import org.apache.cxf.jaxrs.model.OperationResourceInfoStack;
import org.apache.cxf.jaxrs.utils.JAXRSUtils;
import org.apache.cxf.message.Message;
import org.apache.cxf.phase.AbstractPhaseInterceptor;
import org.apache.cxf.phase.Phase;
import org.apache.cxf.transport.http.AbstractHTTPDestination;
import org.jspecify.annotations.Nullable;

/** CXF 4.1 and 4.2, whose HTTP transports all use the Servlet API. */
final class Cxf implements RestRuntime {
  @Override
  public Host host() {
    return RestRuntime.hasServletApi()
        ? ServletHost.find(type -> null, "org.apache.cxf.")
        : new Host();
  }

  private static Message current() {
    return JAXRSUtils.getCurrentMessage().getExchange().getInMessage();
  }

  @Override
  public ServerRequest serverRequest(ContainerRequestContext request) {
    Message message = current();
    Object servlet = message.get(AbstractHTTPDestination.HTTP_REQUEST);
    return servlet == null
        ? () -> null
        : ServletServerRequest.of(
            servlet,
            () -> message.get(AbstractHTTPDestination.HTTP_RESPONSE),
            other -> message.put(AbstractHTTPDestination.HTTP_REQUEST, other));
  }

  @Override
  public ResourceMethod method(ContainerRequestContext request) {
    return of(current().getExchange().get(OperationResourceInfo.class));
  }

  @Override
  public List<ResourceMethod> locators(ContainerRequestContext request) {
    OperationResourceInfoStack stack = current().get(OperationResourceInfoStack.class);
    if (stack == null) {
      return List.of();
    }
    var locators = new ArrayList<ResourceMethod>(0);
    for (MethodInvocationInfo invocation : stack) {
      if (invocation.getMethodInfo().isSubResourceLocator()) {
        locators.add(0, of(invocation.getMethodInfo()));
      }
    }
    return locators;
  }

  private static ResourceMethod of(OperationResourceInfo operation) {
    return new ResourceMethod(
        operation.getClassResourceInfo().getServiceClass(), operation.getMethodToInvoke());
  }

  @Override
  public @Nullable Object currentProperty(String name) {
    return PropertyHolderFactory.getPropertyHolder(current()).getProperty(name);
  }

  @Override
  public void watch(RestExchange rest) {
    current().getInterceptorChain().add(new OnFault(rest));
    if (rest.isOutermost()) {
      current().getInterceptorChain().add(new AfterResponse(rest));
      rest.view().server().whenDestroyed(rest::finish); // CXF never resumes such a request.
    }
  }

  @Override
  public void admitted(RestExchange rest) {
    rest.setReadingArguments(true);
    current().getInterceptorChain().add(new AfterArguments(rest));
  }

  /** Stands behind the step that reads the arguments, which leaves a response if it cannot. */
  private static final class AfterArguments extends AbstractPhaseInterceptor<Message> {
    private final RestExchange rest;

    AfterArguments(RestExchange rest) {
      super(Phase.PRE_LOGICAL);
      this.rest = rest;
    }

    @Override
    public void handleMessage(Message message) {
      rest.setReadingArguments(false);
      if (message.getExchange().get(Response.class) != null) {
        rest.exchange().blameCaller();
      }
    }
  }

  /** CXF reads this stream to its end before it sends any answer. */
  @Override
  public void dropUpload(ServerRequest server) {
    current().removeContent(DelegatingInputStream.class);
    server.dropUpload();
  }

  /** Stands at the start of the chain, through which a fault unwinds. */
  private static final class OnFault extends AbstractPhaseInterceptor<Message> {
    private final RestExchange rest;

    OnFault(RestExchange rest) {
      super(Phase.RECEIVE);
      this.rest = rest;
    }

    @Override
    public void handleMessage(Message message) {}

    @Override
    public void handleFault(Message message) {
      Outcome failure = Outcome.thrown(message.getContent(Exception.class));
      try {
        if (rest.view().server() instanceof ServletServerRequest servlet
            && rest.fallBack(failure)) {
          // CXF has logged the exception, and would now throw it at the container.
          message.getInterceptorChain().setFaultObserver(fault -> {});
          servlet.send(rest.exchange());
        }
      } catch (IOException e) {
        // The client has gone.
      } finally {
        if (rest.isOutermost()) {
          rest.exchange().finish(failure);
        }
      }
    }
  }

  /** Stands behind the step that writes the response. */
  private static final class AfterResponse extends AbstractPhaseInterceptor<Message> {
    private final RestExchange rest;

    AfterResponse(RestExchange rest) {
      super(Phase.POST_INVOKE);
      addAfter(OutgoingChainInterceptor.class.getName());
      this.rest = rest;
    }

    @Override
    public void handleMessage(Message message) {
      if (!rest.view().server().finishLater(rest)) {
        rest.finish();
      }
    }
  }
}
