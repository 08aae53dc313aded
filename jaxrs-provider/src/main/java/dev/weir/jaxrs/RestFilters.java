package dev.weir.jaxrs;

import dev.weir.http.Reply;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.util.List;

/**
 * The filters and interceptors in which a request meets Weir. They are global, as some runtimes
 * bind nothing to the methods of sub-resources, and none to a request that matches no method. They
 * are public, since runtimes call them by reflection.
 */
final class RestFilters {
  private static final int OUTERMOST = 1;
  // One less than RESTEasy's own filter, which opens an SSE response.
  private static final int INNERMOST = Integer.MAX_VALUE - 1;

  private final RequestHandler handler;
  private final EndpointAnnotations annotations;
  private final RestRuntime runtime;

  RestFilters(RequestHandler handler, EndpointAnnotations annotations, RestRuntime runtime) {
    this.handler = handler;
    this.annotations = annotations;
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

  private static Phase phase(RestRequestView view, ContainerResponseContext response) {
    String challenges = response.getHeaderString(HttpHeaders.WWW_AUTHENTICATE);
    return Phase.ofAnswer(
        view, response.getStatus(), challenges == null ? List.of() : List.of(challenges));
  }

  private void passOrAbort(RestExchange rest, ContainerRequestContext request) {
    try {
      rest.listen();
    } finally {
      rest.watchIfNeeded(runtime);
    }
    if (rest.takeReply()) {
      runtime.dropUpload(rest.view().server());
      request.abortWith(Responses.of(rest.exchange()));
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
        Endpoint endpoint = annotations.of(request, runtime);
        passOrAbort(
            RestExchange.begin(view, handler.begin(view, Phase.BEFORE_SIGN_IN, endpoint)), request);
      }
    }
  }

  /** Decides the rules that read what the application's filters have found out. */
  public final class AfterAuthentication implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      RestExchange rest = RestExchange.of(request);
      if (rest == null) {
        return;
      }
      rest.resume(request, Phase.AFTER_SIGN_IN);
      passOrAbort(rest, request);
      if (rest.needsWatching() && rest.exchange().reply() == null) {
        runtime.admitted(rest);
      }
    }
  }

  /**
   * Notes a body that breaks off or is malformed, which runtimes answer with a 500 of their own.
   */
  public static final class AroundUpload implements ReaderInterceptor {
    @Override
    public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
      UnsearchedForm.refuse(context);
      if (!(context.getProperty(RestExchange.PROPERTY) instanceof RestExchange rest
          && rest.needsWatching())) {
        return context.proceed();
      }
      context.setInputStream(new WatchedUpload(context.getInputStream(), rest));
      try {
        return context.proceed();
      } catch (IOException | RuntimeException e) {
        rest.exchange().blameCaller();
        throw e;
      }
    }
  }

  /** Notes the response as the resource gave it. */
  public static final class BeforeResponseFilters implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      RestExchange rest = RestExchange.of(request);
      if (rest != null) {
        rest.watchEvents(response);
        rest.beginEntity(response);
      }
    }
  }

  /** Sets the headers, and decides what is left for a request that was answered on the way. */
  public final class OnResponse implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      RestExchange rest = RestExchange.of(request);
      if (rest == null) {
        RestRequestView view = view(request);
        if (view.server().isPartOfAnswer()) {
          return;
        }
        rest = RestExchange.begin(view, handler.begin(view, phase(view, response), Endpoint.PLAIN));
      } else if (rest.exchange().hasRulesLeft()) {
        rest.resume(request, phase(rest.view(), response));
      }
      rest.watchIfNeeded(runtime); // before anything can throw
      Exchange exchange = rest.exchange();
      if (response.getStatus() >= 500) {
        rest.fallBack(Outcome.of(response.getStatus()));
      }
      Reply reply = exchange.reply();
      if (rest.takeReply() || (reply != null && reply.isReplay())) {
        Responses.replace(response, exchange);
      }
      rest.resume(request, Phase.ANSWERED); // only to show the caches the caller
      WatchedEntity entity = rest.entity();
      if (entity != null) {
        entity.filtered(response);
      }
      Responses.describe(rest, request, response.getHeaders());
      if (rest.needsWatching()) {
        rest.answer(response.getStatus());
        rest.watchBody(response);
        if (rest.watchIfNeeded(runtime)) {
          runtime.responding(rest);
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
      if (!(context.getProperty(RestExchange.PROPERTY) instanceof RestExchange rest
          && rest.needsWatching())) {
        context.proceed();
        return;
      }
      rest.setWritingEntity(true);
      WatchedEntity entity = rest.entity();
      try {
        if (entity == null) {
          context.proceed();
        } else {
          entity.proceed(context);
        }
        if (!RestExchange.isEventStream(context.getMediaType())) {
          rest.exchange().beforeLastByte();
        }
      } catch (IOException | RuntimeException | Error e) {
        rest.breakOff(e, context.getHeaders().keySet());
        throw e;
      } finally {
        rest.setWritingEntity(false);
      }
    }
  }
}
