package dev.weir.cache;

import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Says once why a rule keeps nothing. */
final class Complaint {
  /** A caller chooses these names, so only a few plain ones are logged. */
  private static final Pattern PLAIN = Pattern.compile("\\w+:[\\w.-]{1,64}");

  private static final int MOST_NAMES = 8;
  private static final Pattern INITIAL = Pattern.compile("(?<=[:-])[a-z]");

  private final ThrottledLog notice = new ThrottledLog();
  private final String title;
  private volatile boolean isGroundless;

  Complaint(String title) {
    this.title = title;
  }

  void make(Supplier<String> reason) {
    if (!isGroundless) {
      notice.once(() -> title + " has cached nothing so far: " + reason.get() + ".");
    }
  }

  void withdraw() {
    isGroundless = true;
  }

  /** The reason for a request with these {@link Asker#identifiers}. */
  static String ofIdentifiers(List<String> identifiers) {
    List<String> names =
        identifiers.stream()
            .filter(PLAIN.asMatchPredicate())
            .distinct()
            .limit(MOST_NAMES)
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
