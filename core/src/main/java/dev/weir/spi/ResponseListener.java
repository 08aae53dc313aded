package dev.weir.spi;

import dev.weir.http.Reply;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sees the application's response for the rules that need it: to limit its bandwidth, to time it
 * for a breaker, to cache it, or to replace it if it is a failure. Nothing is held back.
 *
 * <p>A front end calls, in order:
 *
 * <ol>
 *   <li>{@link #onFailure}, if the application throws or answers with a 5xx before anything is
 *       sent;
 *   <li>{@link #onHead}, before the status and headers are sent;
 *   <li>{@code copy(watch(out))}, for the stream that the application writes its body to.
 * </ol>
 *
 * <p>{@link Exchange#finish} then caches the copy. The other methods are optional.
 */
public interface ResponseListener {

  /**
   * All of a response but its body.
   *
   * @param length the body's length as the application has declared it, or -1
   * @param all the lines of a header, whoever set them
   * @param own the headers that were set behind Weir. Those from in front belong to this one
   *     request, and a replay gets its own
   */
  record Head(
      int status,
      @Nullable String contentType,
      long length,
      Function<String, Collection<String>> all,
      List<Map.Entry<String, String>> own) {

    /**
     * For a server that keeps the headers in a map whose keys ignore case.
     *
     * @param inFront the keys that were there before the application ran
     */
    public static Head of(int status, Map<String, List<String>> headers, Set<String> inFront) {
      List<Map.Entry<String, String>> own = new ArrayList<>();
      headers.forEach(
          (name, lines) -> {
            if (!inFront.contains(name)) {
              lines.forEach(line -> own.add(Map.entry(name, line)));
            }
          });
      Function<String, Collection<String>> all = name -> headers.getOrDefault(name, List.of());
      String type = all.apply("Content-Type").stream().findFirst().orElse(null);
      String length = all.apply("Content-Length").stream().findFirst().orElse(null);
      return new Head(status, type, parseLength(length), all, own);
    }

    /** The value of a {@code Content-Length}; -1 if it is missing or no length. */
    public static long parseLength(@Nullable String value) {
      try {
        return value == null ? -1 : Math.max(-1, Long.parseLong(value.strip()));
      } catch (NumberFormatException e) {
        return -1;
      }
    }
  }

  /** The response as it is now. The defaults suit a server that sends the head at once. */
  @FunctionalInterface
  interface Response {
    /** Asked only for a cache. */
    Head head();

    default int status() {
      return head().status();
    }

    default long length() {
      return head().length();
    }

    /** Whether the head has been sent. */
    default boolean isCommitted() {
      return true;
    }

    /** After the body's end: gives the action the head, once nothing can change that any more. */
    default void whenFinal(Consumer<Head> action) {
      action.accept(head());
    }
  }

  /**
   * Finds what to send in the place of a failure. From then on that is the exchange's reply, with
   * new headers to write, and the failure is how the request ends. Weir logs its exception. Null if
   * the rules have nothing, or if the client has gone or been denied access.
   */
  @Nullable Reply onFailure(Outcome failure);

  /**
   * Cached pages that the head says are gone are dropped now, before the client hears of it. Call
   * it again if the status or the length changes.
   */
  void onHead(Response response);

  /**
   * A stream that keeps to the bandwidth, and notices the first and the last byte. It may block,
   * and split a write. It is the same stream if no rule needs that.
   */
  OutputStream watch(OutputStream out);

  /** A stream that copies the body for the cache. It is the same stream if no copy is wanted. */
  OutputStream copy(OutputStream out);

  /** Does what {@link #watch} and {@link #copy} do, for a body that the server encodes. */
  Writer watchText(PrintWriter out, String charset);

  /** The server has dropped what was written so far. */
  void onReset();

  /** The body is complete, earlier than the request: filters further out may write on, or fail. */
  void onBodyEnd();

  /**
   * The copy is not the whole body.
   *
   * @param reason what to tell the operator if the rule never caches anything; null for nothing
   */
  void discardCopy(@Nullable String reason);

  /** Whether a copy is being made. If not, nobody asks for {@link Head#own}. */
  boolean isCopying();

  /** Whether the response is timed or slowed. If not, {@link Exchange#awaitsUpload} is needless. */
  boolean isTimed();

  /** Whether a cache or a file follows the response. If not, {@link #onFailure} finds nothing. */
  boolean hasFallback();
}
