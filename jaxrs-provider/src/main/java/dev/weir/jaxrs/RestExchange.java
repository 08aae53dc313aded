package dev.weir.jaxrs;

import dev.weir.http.Reply;
import dev.weir.spi.Exchange;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ResponseListener;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the provider keeps of one request, beside its {@link Exchange}. The {@link RestFilters} note
 * here how the request is going, and the {@link RestRuntime} finishes it when the response has
 * ended, unless a servlet filter in front will.
 */
final class RestExchange {
  static final String PROPERTY = RestExchange.class.getName();

  private final Exchange exchange;
  private final boolean isOutermost;
  private RestRequestView view;
  private @Nullable ResponseListener listener;
  private @Nullable WatchedEntity entity;
  private List<String> brokenHeaders = List.of();
  private boolean isWatched;
  private boolean watchesLastByte;
  private boolean isReplySent;
  private boolean isReadingArguments;
  private volatile boolean isWritingEntity;
  private volatile @Nullable Outcome lostUpload;
  private volatile Outcome outcome = Outcome.UNKNOWN;

  private RestExchange(RestRequestView view, Exchange exchange) {
    this.view = view;
    this.exchange = exchange;
    this.isOutermost = exchange.claimEnd();
  }

  /** For a request that has come to the provider, or been forwarded to it once more. */
  static RestExchange begin(RestRequestView view, Exchange exchange) {
    var first = new RestExchange(view, exchange);
    try {
      RestExchange earlier = of(view.request());
      if (earlier == null || earlier.exchange != exchange) {
        view.setAttribute(PROPERTY, first);
        return first;
      }
      earlier.view = view;
      return earlier;
    } catch (Throwable e) {
      first.finishUnwatched(e);
      throw e;
    }
  }

  static @Nullable RestExchange of(ContainerRequestContext request) {
    return request.getProperty(PROPERTY) instanceof RestExchange rest ? rest : null;
  }

  RestRequestView view() {
    return view;
  }

  Exchange exchange() {
    return exchange;
  }

  /** Whether no servlet filter of Weir's stands in front. */
  boolean isOutermost() {
    return isOutermost;
  }

  void resume(ContainerRequestContext request, Phase phase) {
    if (exchange.hasRulesLeft() || needsWatching()) {
      exchange.resume(view.on(request), phase);
    }
  }

  /** Takes on what the rules need of the response, as far as no filter has. */
  void listen() {
    listener = exchange.listen(listener);
  }

  boolean needsWatching() {
    return exchange.needsEnd() || listener != null;
  }

  /** Has the runtime watch for the end, if that is wanted and nobody does yet. */
  boolean watchIfNeeded(RestRuntime runtime) {
    if (!isWatched && needsWatching()) {
      isWatched = true;
      try {
        runtime.watch(this);
      } catch (Throwable e) {
        finishUnwatched(e);
        throw e;
      }
    }
    if (isOutermost && exchange.holdsAnything()) {
      if (!watchesLastByte) {
        watchesLastByte = true;
        view.server().watchLastByte(exchange);
      }
      exchange.expectStatus(() -> view.server().reportsStatus(exchange));
    }
    return isWatched;
  }

  /** For a runtime that knows what its server sends, where no servlet filter can come between. */
  void sendsStatus(int status) {
    if (!(view.server() instanceof ServerRequest.OuterHeaders)) {
      exchange.reportStatus(status);
    }
  }

  /**
   * The server's error for a client that has hung up says nothing of what it had tried, so the
   * application's status counts, if there is one yet. Otherwise hanging up would make a guess free.
   */
  void loseClient() {
    exchange.reportStatus(0);
  }

  private void finishUnwatched(Throwable thrown) {
    if (isOutermost) {
      exchange.finish(Outcome.thrown(thrown));
    }
  }

  /** Whether there is a reply that has not been given to the runtime. True only once. */
  boolean takeReply() {
    boolean isDue = !isReplySent && exchange.reply() != null;
    isReplySent |= isDue;
    return isDue;
  }

  /** Takes the response that no filter has seen yet. */
  void beginEntity(ContainerResponseContext response) {
    if (listener != null && entity != null) {
      listener.discardCopy(null); // The first response has failed.
    } else if (listener != null) {
      entity = new WatchedEntity(this, listener, response);
    }
  }

  @Nullable WatchedEntity entity() {
    return entity;
  }

  /** For a runtime that reads a method's arguments from the request past the interceptors. */
  void setReadingArguments(boolean isReadingArguments) {
    this.isReadingArguments = isReadingArguments;
    exchange.awaitsUpload(isReadingArguments);
  }

  /** For a request that fails. Whether it has passed the sign-in, {@link #resume} has said. */
  void noteCaller() {
    if (isReadingArguments || view.server().hasRejected()) {
      exchange.blameCaller();
    }
    exchange.noteCaller(view, Phase.BEFORE_SIGN_IN);
  }

  /** Whether the exchange now has a reply to send in the place of this failure. */
  boolean fallBack(Outcome failure) {
    noteCaller();
    ServerRequest server = view.server();
    if (listener == null || server.isCommitted() || listener.onFailure(failure) == null) {

      return false;
    }
    server.startOver(brokenHeaders);
    return true;
  }

  /** The entity has failed, and the runtime may have given the server these headers already. */
  void breakOff(Throwable thrown, Collection<String> headers) {
    Outcome failure = Outcome.cutShort(thrown);
    if (failure.kind() == Outcome.Kind.THROWN) {
      noteCaller();
    }
    exchange.noteOutcome(failure);
    brokenHeaders = headers.stream().filter(Reply::isOfAnAnswer).toList();
  }

  /** Shows the body to the rules that no filter watches for. SSE may pass no writer interceptor. */
  void watchBody(ContainerResponseContext response) {
    listen();
    if (listener != null && exchange.reply() == null) {
      if (entity == null) {
        entity = new WatchedEntity(this, listener, response);
      }
      entity.watchStream();
    }
    if (isEventStream(response.getMediaType())) {
      sendHead();
    } else if (!response.hasEntity()) {
      exchange.beforeLastByte();
    }
  }

  /**
   * Ends an event stream whose client has gone. RESTEasy closes its sink as if the application had,
   * and never if a filter's stream hides the failure, so this watches below all filters.
   */
  void watchEvents(ContainerResponseContext response) {
    if (exchange.needsEnd() && isEventStream(response.getMediaType())) {
      response.setEntityStream(watchClient(response.getEntityStream(), thrown -> finish()));
    }
  }

  /** A stream that notices a lost client, and says so unless the entity's writer is going to. */
  OutputStream watchClient(OutputStream out, Consumer<IOException> onLost) {
    return new WatchedOutput(out) {
      @Override
      void watch(Call call) throws IOException {
        try {
          call.run();
        } catch (IOException e) {
          exchange.noteOutcome(Outcome.cutShort(e));
          if (!isWritingEntity) {
            loseClient();
            onLost.accept(e);
          }
          throw e;
        }
      }
    };
  }

  static boolean isEventStream(@Nullable MediaType type) {
    return type != null && type.getSubtype().equalsIgnoreCase("event-stream");
  }

  /** The headers of a body without an end are about to be sent, which is all that a HEAD gets. */
  void sendHead() {
    if (entity != null) {
      entity.sendHead();
    }
  }

  /** The client has broken its request off, so no answer says anything of the service. */
  void loseUpload(IOException cause) {
    Outcome lost = Outcome.cutShort(cause);
    lostUpload = lost;
    exchange.blameCaller();
    exchange.noteOutcome(lost);
  }

  /** Notes how the request ends. It may replace an answer whose body has failed. */
  void answer(int status) {
    outcome = Outcome.of(status);
    exchange.noteOutcome(Objects.requireNonNullElse(lostUpload, outcome));
  }

  /** Whether the application's code may still be running, to write the body. */
  void setWritingEntity(boolean isWritingEntity) {
    this.isWritingEntity = isWritingEntity;
  }

  boolean isAnswered() {
    return outcome.kind() != Outcome.Kind.UNKNOWN;
  }

  void finish() {
    exchange.finish(outcome);
  }
}
