package dev.weir.jaxrs;

import dev.weir.engine.AnswerHeaders;
import dev.weir.engine.BodyListener;
import dev.weir.engine.HttpExchange;
import dev.weir.engine.ResponseCapture;
import dev.weir.engine.SentStatus;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One request on its way through the provider. */
final class Visit {
  static final String PROPERTY = Visit.class.getName();

  private final HttpExchange exchange;
  private final boolean isOutermost;
  private RestRequestView view;
  private Endpoint handler;
  private @Nullable ResponseCapture backup;
  private @Nullable EntityCopy copy;
  private List<String> brokenHeaders = List.of();
  private @Nullable BodyListener body;
  private boolean isWatched;
  private boolean hasAskedServer;
  private boolean serverReportsStatus;
  private boolean isReplySent;
  private volatile boolean isWritingEntity;
  private volatile @Nullable IOException lostUpload;
  private volatile Outcome outcome = Outcome.UNKNOWN;

  private Visit(RestRequestView view, Endpoint handler, HttpExchange exchange) {
    this.view = view;
    this.handler = handler;
    this.exchange = exchange;
    this.isOutermost = exchange.claimEnd();
  }

  /** The visit of a request that has come to the provider, or been forwarded to it once more. */
  static Visit begin(RestRequestView view, Endpoint handler, HttpExchange exchange) {
    var first = new Visit(view, handler, exchange);
    try {
      Visit visit = of(view.request());
      if (visit == null || visit.exchange != exchange) {
        view.setAttribute(PROPERTY, first);
        return first;
      }
      visit.view = view;
      visit.handler = handler;
      return visit;
    } catch (Throwable e) {
      first.finishUnwatched(e);
      throw e;
    }
  }

  static @Nullable Visit of(ContainerRequestContext request) {
    return request.getProperty(PROPERTY) instanceof Visit visit ? visit : null;
  }

  RestRequestView view() {
    return view;
  }

  Endpoint handler() {
    return handler;
  }

  HttpExchange exchange() {
    return exchange;
  }

  /** Whether no servlet filter of Weir's stands in front. */
  boolean isOutermost() {
    return isOutermost;
  }

  boolean needsWatching() {
    return exchange.needsEnd() || backup != null;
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
    watchStatus();
    return isWatched;
  }

  private void watchStatus() {
    if (isOutermost && !hasAskedServer && exchange.tracker().holdsAnything()) {
      hasAskedServer = true;
      serverReportsStatus = view.server().reportsStatus(exchange);
    }
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null && serverReportsStatus) {
      sent.expect();
    }
  }

  /** For a runtime that knows what its server sends, where no servlet filter can come between. */
  void sendsStatus(int status) {
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null && !(view.server() instanceof ServerRequest.OuterHeaders)) {
      sent.report(status);
    }
  }

  /**
   * The server's error for a client that has hung up says nothing of what it had tried, so the
   * application's status counts, if there is one yet. Otherwise hanging up would make a guess free.
   */
  void loseClient() {
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null) {
      sent.giveUp();
    }
  }

  private void finishUnwatched(Throwable thrown) {
    if (isOutermost) {
      exchange.tracker().finish(Outcome.thrown(thrown));
    }
  }

  /** Whether there is a reply that has not been given to the runtime. True only once. */
  boolean takeReply() {
    boolean isDue = !isReplySent && exchange.reply() != null;
    isReplySent |= isDue;
    return isDue;
  }

  /** Takes on the caches and files of the rules that no filter has decided. */
  void claimBackup() {
    if (exchange.reply() == null) {
      backup = exchange.tracker().claimBackup(backup, true);
    }
  }

  /** Begins a copy, if one is wanted, of a response that no filter has seen yet. */
  void beginCopy(ContainerResponseContext response) {
    if (backup != null) {
      if (copy != null) {
        backup.giveUp(); // The first response has failed.
      } else {
        copy = new EntityCopy(this, backup, response);
      }
    }
  }

  @Nullable EntityCopy copy() {
    return copy;
  }

  /** Whether the exchange now has a reply to send in the place of this failure. */
  boolean standIn(Outcome failure) {
    ServerRequest server = view.server();
    if (backup == null
        || lostUpload != null
        || server.isCommitted()
        || backup.standIn(failure) == null) {
      return false;
    }
    server.startOver(brokenHeaders);
    return true;
  }

  /** The entity has failed, and the runtime may have given the server these headers already. */
  void breakOff(Throwable thrown, Collection<String> headers) {
    exchange.tracker().cutShort(thrown);
    brokenHeaders = headers.stream().filter(AnswerHeaders::isOfAnAnswer).toList();
  }

  /** Shows the body to the rules that no filter watches for. SSE may pass no writer interceptor. */
  void watchBody(ContainerResponseContext response) {
    BodyListener body = exchange.reply() == null ? exchange.tracker().claimBody() : null;
    if (body != null) {
      this.body = body;
      response.setEntityStream(new WatchedEntity(response, body));
    }
    if (isEventStream(response.getMediaType())) {
      sendHead(response.getStatus());
    } else if (!response.hasEntity()) {
      exchange.tracker().beforeLastByte();
    }
  }

  /**
   * Ends an event stream whose client has gone. RESTEasy closes its sink as if the application had,
   * and never if a filter's stream hides the failure, so this watches below all filters.
   */
  void watchEvents(ContainerResponseContext response) {
    if (exchange.needsEnd() && isEventStream(response.getMediaType())) {
      response.setEntityStream(
          new WatchedOutput(response.getEntityStream()) {
            @Override
            void watch(Call call) throws IOException {
              try {
                call.run();
              } catch (IOException e) {
                exchange.tracker().cutShort(e);
                if (!isWritingEntity) {
                  loseClient();
                  finish();
                }
                throw e;
              }
            }
          });
    }
  }

  static boolean isEventStream(@Nullable MediaType type) {
    return type != null && type.getSubtype().equalsIgnoreCase("event-stream");
  }

  /** The headers of a body without an end are about to be sent, which is all that a HEAD gets. */
  void sendHead(int status) {
    if (body != null && body.awaitsHead()) {
      body.headSent(status);
    }
  }

  /** The client has broken its request off, so no answer says anything of the service. */
  void loseUpload(IOException cause) {
    lostUpload = cause;
    exchange.tracker().cutShort(cause);
  }

  /** Notes how the request ends, unless something else happens to it. */
  void expect(Outcome outcome) {
    exchange.tracker().cutShort(lostUpload); // An answer whose body failed may be being replaced.
    this.outcome = outcome;
    SentStatus sent = exchange.tracker().sentStatus();
    if (sent != null && lostUpload == null) {
      sent.answered(outcome.status());
    }
  }

  void setWritingEntity(boolean isWritingEntity) {
    this.isWritingEntity = isWritingEntity;
  }

  /** Whether the application's code may still be running, to write the body. */
  boolean isWritingEntity() {
    return isWritingEntity;
  }

  boolean isAnswered() {
    return outcome.kind() != Outcome.Kind.UNKNOWN;
  }

  void finish() {
    exchange.tracker().finish(outcome);
  }
}
