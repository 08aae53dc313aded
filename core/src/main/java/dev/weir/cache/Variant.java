package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.rate.Keys;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The request headers that a response varies by, and the values that it was made for. */
final class Variant {
  final List<String> names;

  /** The values as a shared store may see them. */
  final String seal;

  /** The values behind the seal, once a request has had them, which spares later ones a hash. */
  private volatile @Nullable String opened;

  Variant(List<String> names, String seal) {
    this.names = names;
    this.seal = seal;
  }

  static Variant of(List<String> names, Asker asker, UnaryOperator<String> disguise) {
    return new Variant(names, names.isEmpty() ? "" : disguise.apply(values(names, asker::headers)));
  }

  boolean suits(Request request, UnaryOperator<String> disguise) {
    if (names.isEmpty()) {
      return true;
    }
    String values = values(names, request::headers);
    if (opened == null && seal.equals(disguise.apply(values))) {
      opened = values;
    }
    return values.equals(opened);
  }

  boolean isSameAs(Variant other) {
    return names.equals(other.names) && seal.equals(other.seal);
  }

  private static String values(List<String> names, Function<String, List<String>> headers) {
    var text = new StringBuilder();
    for (String name : names) {
      headers.apply(name).forEach(line -> Asker.add(text, line));
      text.append('\n');
    }
    return Keys.of(text.toString());
  }
}
