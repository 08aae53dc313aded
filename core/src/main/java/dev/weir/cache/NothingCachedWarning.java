package dev.weir.cache;

import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Logs once why a rule has cached nothing so far, and once that a page is not for others. */
final class NothingCachedWarning {
  /** A caller chooses these names, so only a few plain ones are logged. */
  private static final Pattern SAFE_TO_LOG = Pattern.compile("\\w+:[\\w.-]{1,64}");

  private static final int MAX_NAMES = 8;
  private static final Pattern INITIAL = Pattern.compile("(?<=[:-])[a-z]");

  private final ThrottledLog notice = new ThrottledLog();
  private final ThrottledLog unsearchable = new ThrottledLog();
  private final String title;
  private volatile boolean hasCached;

  NothingCachedWarning(String title) {
    this.title = title;
  }

  void log(Supplier<String> reason) {
    if (!hasCached) {
      notice.once(() -> title + " has cached nothing so far: " + reason.get() + ".");
    }
  }

  void logUnsearchable() {
    unsearchable.once(
        () ->
            title
                + " cannot search a compressed page for its caller's address and headers, so others"
                + " do not get it. Send Cache-Control: public, or compress in front of Weir.");
  }

  void suppress() {
    hasCached = true;
  }

  /** The reason for a request with these {@link CallerIdentity#identifiers}. */
  static String ofIdentifiers(List<String> identifiers) {
    List<String> names =
        identifiers.stream()
            .filter(SAFE_TO_LOG.asMatchPredicate())
            .distinct()
            .limit(MAX_NAMES)
            .map(name -> name.startsWith("header:") ? capitalized(name) : name)
            .toList();
    return "the request had a cookie or header that may name its caller. If the response is"
        + " personal, use the step cache. If it is the same for everyone, send Cache-Control: public"
        + (names.isEmpty() ? "" : ", or write cache-ignore: " + String.join(", ", names));
  }

  private static String capitalized(String name) {
    return INITIAL.matcher(name).replaceAll(letter -> letter.group().toUpperCase(Locale.ROOT));
  }
}
