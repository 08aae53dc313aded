package dev.weir.engine;

import dev.weir.http.Request;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The application's word that a request counts, whatever its status. It is an object of its own,
 * since a request's attributes may be gone by its end.
 */
public final class Counted {
  public static final String ATTRIBUTE = "dev.weir.counted";

  private volatile boolean isMarked;

  private Counted() {}

  /** Takes what the request has as {@link #ATTRIBUTE}, and the way to set that. */
  public static void mark(@Nullable Object attribute, BiConsumer<String, Object> setAttribute) {
    of(attribute, setAttribute).isMarked = true;
  }

  static Counted of(Request request) {
    return of(request.attribute(ATTRIBUTE), request::setAttribute);
  }

  private static Counted of(@Nullable Object attribute, BiConsumer<String, Object> setAttribute) {
    if (attribute instanceof Counted known) {
      return known;
    }
    var counted = new Counted();
    setAttribute.accept(ATTRIBUTE, counted);
    return counted;
  }

  boolean isMarked() {
    return isMarked;
  }
}
