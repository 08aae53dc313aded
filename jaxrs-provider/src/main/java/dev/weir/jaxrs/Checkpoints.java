package dev.weir.jaxrs;

import dev.weir.engine.HttpExchange;
import dev.weir.engine.HttpHandler;
import dev.weir.http.Reply;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;

/**
 * The places where a request meets Weir. They are global, as some runtimes bind nothing to the
 * methods of sub-resources, and none to a request that matches no method. They are public, since
 * runtimes call them by reflection.
 */
final class Checkpoints {
  private static final int OUTERMOST = 1;
  // One less than RESTEasy's own filter, which opens an SSE response.
  private static final int INNERMOST = Integer.MAX_VALUE - 1;

  private final HttpHandler gate;
  private final EndpointAnnotations handlers;
  private final RestRuntime runtime;

  Checkpoints(HttpHandler gate, EndpointAnnotations handlers, RestRuntime runtime) {
    this.gate = gate;
    this.handlers = handlers;
    this.runtime = runtime;
  }

  void register(FeatureContext context, Host host) {
    if (!host.hasServletContext()) {
      context.register(new BeforeRewriting(), OUTERMOST);
    }
    context.register(new BeforeAuthentication(), OUTERMOST);
    context.register(new AfterAuthentication(), INNERMOST);
    context.register(new BeforeResponseFilters(), INNERMOST);
    context.register(new OnResponse(), OUTERMOST);
    context.register(new AroundBody(), OUTERMOST);
    context.register(new AroundUpload(), OUTERMOST);
  }

  private RestRequestView view(ContainerRequestContext request) {
    return new RestRequestView(request, runtime.serverRequest(request));
  }

  private void passOrAbort(Visit visit, ContainerRequestContext request) {
    try {
      visit.claimBackup();
    } finally {
      visit.watchIfNeeded(runtime);
    }
    if (visit.takeReply()) {
      request.abortWith(Responses.of(visit.exchange()));
    }
  }

  /** Notes the URL that the client asked for. */
  @PreMatching
  public static final class BeforeRewriting implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      request.setProperty(ServerRequest.SENT, request.getUriInfo().getRequestUri());
    }
  }

  /** Decides the rules that need no identity, so that a flood does not reach the password check. */
  public final class BeforeAuthentication implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      RestRequestView view = view(request);
      if (!view.server().isPartOfAnswer()) {
        Endpoint handler = handlers.of(request, runtime);
        passOrAbort(
            Visit.begin(view, handler, gate.begin(view, Phase.BEFORE_SIGN_IN, handler)), request);
      }
    }
  }

  /** Decides the rules that read what the application's filters have found out. */
  public final class AfterAuthentication implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      Visit visit = Visit.of(request);
      if (visit == null) {
        return;
      }
      if (visit.exchange().hasRulesLeft()) {
        visit.exchange().resume(visit.view().on(request), Phase.AFTER_SIGN_IN);
      }
      visit.exchange().tracker().see(visit.view().on(request));
      passOrAbort(visit, request);
    }
  }

  /** Notes a request's body that breaks off, which runtimes answer with a 500 of their own. */
  public static final class AroundUpload implements ReaderInterceptor {
    @Override
    public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
      UnsearchedForm.refuse(context);
      if (context.getProperty(Visit.PROPERTY) instanceof Visit visit
          && visit.exchange().needsEnd()) {
        context.setInputStream(new Upload(context.getInputStream(), visit));
      }
      return context.proceed();
    }
  }

  /** Notes the response as the resource gave it. */
  public static final class BeforeResponseFilters implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      Visit visit = Visit.of(request);
      if (visit != null) {
        visit.watchEvents(response);
        visit.beginCopy(response);
      }
    }
  }

  /** Sets the headers, and decides what is left for a request that was answered on the way. */
  public final class OnResponse implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      Visit visit = Visit.of(request);
      if (visit == null) {
        RestRequestView view = view(request);
        if (view.server().isPartOfAnswer()) {
          return;
        }
        visit = Visit.begin(view, Endpoint.PLAIN, gate.begin(view, Phase.ANSWERED, Endpoint.PLAIN));
      } else if (visit.exchange().hasRulesLeft()) {
        visit.exchange().resume(visit.view().on(request), Phase.ANSWERED);
      }
      visit.watchIfNeeded(runtime); // before anything can throw
      HttpExchange exchange = visit.exchange();
      if (response.getStatus() >= 500) {
        visit.standIn(Outcome.of(response.getStatus()));
      }
      Reply reply = exchange.reply();
      if (visit.takeReply() || (reply != null && reply.isReplay())) {
        Responses.replace(response, exchange);
      }
      exchange.tracker().see(visit.view().on(request));
      EntityCopy copy = visit.copy();
      if (copy != null) {
        copy.filtered(response);
      }
      Responses.describe(visit, request, response.getHeaders());
      if (visit.needsWatching()) {
        visit.expect(Outcome.of(response.getStatus()));
        visit.watchBody(response);
        if (visit.watchIfNeeded(runtime)) {
          runtime.responding(visit);
        }
      }
    }
  }

  /**
   * Copies a body, and notes one that breaks off, which runtimes only log once the status is sent.
   */
  public static final class AroundBody implements WriterInterceptor {
    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
      if (context.getEntity() instanceof Responses.Replay replay) {
        replay.write(context.getOutputStream()); // The other interceptors have had these bytes.
        return;
      }
      if (!(context.getProperty(Visit.PROPERTY) instanceof Visit visit && visit.needsWatching())) {
        context.proceed();
        return;
      }
      visit.setWritingEntity(true);
      EntityCopy copy = visit.copy();
      try {
        if (copy == null) {
          context.proceed();
        } else {
          copy.proceed(context);
        }
        if (!Visit.isEventStream(context.getMediaType())) {
          visit.exchange().tracker().beforeLastByte();
        }
      } catch (IOException | RuntimeException | Error e) {
        visit.breakOff(e, context.getHeaders().keySet());
        throw e;
      } finally {
        visit.setWritingEntity(false);
      }
    }
  }
}
