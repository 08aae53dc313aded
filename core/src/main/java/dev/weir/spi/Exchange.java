package dev.weir.spi;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.RequestHandler.Phase;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One request, over all of its dispatches and front ends. After {@link RequestHandler#begin}, every
 * front end does this, in order:
 *
 * <ol>
 *   <li>sets the headers that {@link #writeHeaders} gives;
 *   <li>sends the {@link #reply} if there is one. Otherwise it runs the application, and shows the
 *       response to what {@link #listen} returns;
 *   <li>calls {@link #finish}, whatever was thrown.
 * </ol>
 *
 * <p>The other methods are optional: only some servers need them. For a request that has met only
 * limits, {@code listen} returns null and {@code finish} does nothing.
 */
public interface Exchange {
  /** The request attribute that names the rule whose {@code proceed} let the request go on. */
  String DEGRADED = "dev.weir.degraded";

  /**
   * The request attribute by which an application keeps a request charged under rules with a {@code
   * count}: an {@link java.util.concurrent.atomic.AtomicBoolean} to set. Weir adds one if it is
   * missing when such a rule admits the request.
   */
  String COUNTED = "dev.weir.counted";

  /** The response header that names the fallback step which has answered. */
  String FALLBACK_HEADER = "Weir-Fallback";

  /** The response header to which a request with an {@code Origin} adds {@link #EXPOSED}. */
  String EXPOSE_HEADER = "Access-Control-Expose-Headers";

  /** Weir's headers, which a script from another origin needs permission to read. */
  String EXPOSED =
      "X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, RateLimit, RateLimit-Policy,"
          + " Retry-After, Weir-Ticket, "
          + FALLBACK_HEADER;

  /**
   * Gives each header for the response once, apart from those of the {@link #reply()}.
   *
   * @return the name of one of them, or null if there are none
   */
  @Nullable String writeHeaders(BiConsumer<String, String> set);

  /** What to send in the application's place; null if the request goes on. */
  @Nullable Reply reply();

  /**
   * Call it after each decision, before the application runs. Each rule's needs go to the first
   * caller, so the front end that decided a rule also sees its response.
   *
   * @param earlier what this front end got from its last call for the request, to add to
   * @return null if no rule needs to see the response
   */
  @Nullable ResponseListener listen(@Nullable ResponseListener earlier);

  /**
   * Ends the request: slots come back, and permits that {@code count} has lent are settled. Safe
   * from any thread; only the first call counts.
   */
  void finish(Outcome outcome);

  // For a front end that runs before the caller is signed in.

  /** Whether the request goes on, with rules that wait for a {@link #resume}. */
  boolean hasRulesLeft();

  /** The names of those rules, for the log. A breaker that only waits for the user is not named. */
  List<String> rulesLeft();

  /**
   * Shows the request again, further on its way. Caches note who the caller is by now. In a phase
   * after the sign-in, or {@link Phase#ANSWERED}, the rules that were left are decided too. They
   * see the method, path and address that the request came with, and all else as it is in this one.
   */
  void resume(Request request, Phase phase);

  /**
   * Shows a request that fails, or is about to leave its thread, so that breakers know whose
   * failure it is. Otherwise they go by its address. It decides nothing, whatever the phase.
   */
  void noteCaller(Request request, Phase phase);

  // For servers where a request may pass several front ends, or one of them twice.

  /** Whether a rule refused the request, and its {@code proceed} step let it go on. */
  boolean isDegraded();

  /**
   * Call it after {@code begin}. True for the outermost front end, which calls {@link #finish} or
   * {@link #releaseEnd}.
   */
  boolean claimEnd();

  /** Whether anything waits for {@link #finish}. If not, the end need not be watched for. */
  boolean needsEnd();

  /** Where the end is not needed, leaves it to whichever front end a later dispatch meets. */
  void releaseEnd();

  /**
   * Says how the request is going to end, for a front end that sees more than the one that will
   * finish it. A failure overrules what {@link #finish} is told, until an answer is noted after it.
   * An answer's status is what {@code count} goes by if the client does not stay for it.
   */
  void noteOutcome(Outcome outcome);

  // For servers that send a part of the response after finish, or past the listener.

  /** Whether the request has slots or lent permits, so that {@link #beforeLastByte} matters. */
  boolean holdsAnything();

  /**
   * The client may soon have the whole response, so its next request should wait for this one's end
   * and not be refused. A call that comes too early does little harm. Safe from any thread.
   */
  void beforeLastByte();

  /**
   * For a status that may change after {@link #finish}, as by an error page. If {@code count} needs
   * the status, this calls {@code subscribe}, which returns whether {@link #reportStatus} will be
   * called. Lent permits then wait for that.
   */
  void expectStatus(BooleanSupplier subscribe);

  /** The status that the client is sent, or 0 if none will be known. Only the first call counts. */
  void reportStatus(int status);

  // For uploads and WebSockets.

  /** Whether the application waits for the request's body, which a breaker does not time. */
  void awaitsUpload(boolean isWaiting);

  /** Whether a breaker or a fallback goes by failures, so that {@link #blameCaller} matters. */
  boolean judgesFailures();

  /**
   * The request's parameters or body could not be read, or its client has cancelled it. However it
   * ends, that says nothing of the service, and no fallback stands in for it.
   */
  void blameCaller();

  /** For a WebSocket handshake that has succeeded: the socket takes over the request's slots. */
  MessageLimiter upgrade();
}
