package dev.weir.spi;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.RequestHandler.Phase;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the rules have decided about one request, over all of its dispatches and front ends. */
public interface Exchange {
  /** The request attribute that names the rule whose {@code proceed} let the request go on. */
  String DEGRADED = "dev.weir.degraded";

  /** What to send in the application's place; null if the request goes on. */
  @Nullable Reply reply();

  /**
   * Gives each header for the response once, apart from those of the {@link #reply()}.
   *
   * @return the name of one of them, or null if there are none
   */
  @Nullable String writeHeaders(BiConsumer<String, String> set);

  /** Whether the request goes on, with rules that wait for a {@link #resume}. */
  boolean hasRulesLeft();

  /** The names of those rules, for the log. */
  List<String> rulesLeft();

  /**
   * Decides the rules that were left until the caller is known. They see the method, path and
   * address that the request came with, and all else as it is in this one.
   *
   * @param phase one in which the caller is known, or {@link Phase#ANSWERED}
   */
  void resume(Request request, Phase phase);
}
