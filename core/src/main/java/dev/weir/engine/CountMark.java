package dev.weir.engine;

import dev.weir.http.Request;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The application's word that a request counts, whatever its status. It is an object of its own,
 * since a request's attributes may be gone by its end.
 */
public final class CountMark {
  public static final String ATTRIBUTE = "dev.weir.counted";

  private volatile boolean isMarked;

  private CountMark() {}

  /** Takes what the request has as {@link #ATTRIBUTE}, and the way to set that. */
  public static void mark(@Nullable Object attribute, BiConsumer<String, Object> setAttribute) {
    of(attribute, setAttribute).isMarked = true;
  }

  static CountMark of(Request request) {
    return of(request.attribute(ATTRIBUTE), request::setAttribute);
  }

  private static CountMark of(@Nullable Object attribute, BiConsumer<String, Object> setAttribute) {
    if (attribute instanceof CountMark known) {
      return known;
    }
    var counted = new CountMark();
    setAttribute.accept(ATTRIBUTE, counted);
    return counted;
  }

  boolean isMarked() {
    return isMarked;
  }
}
