package dev.weir.http;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Internal: a reset is the one portable way to take a header off a servlet response. */
public final class Resets {
  private Resets() {}

  /** Resets a response, and puts back the headers that are not to be dropped. */
  public static void dropping(
      Predicate<String> isDropped,
      Collection<String> names,
      Function<String, Collection<String>> get,
      Runnable reset,
      BiConsumer<String, String> add) {
    Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!isDropped.test(name)) {
        kept.put(name, List.copyOf(get.apply(name)));
      }
    }
    reset.run();
    kept.forEach(
        (name, lines) -> {
          for (String line : lines) {
            if (!get.apply(name).contains(line)) { // Jetty keeps some by itself.
              add.accept(name, line);
            }
          }
        });
  }
}
