package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.rate.Keys;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The request headers that a response varies by, and the values that it was made for. */
final class Variant {
  static final Variant ANY = new Variant(List.of(), "", false);

  final List<String> names;

  /** The values as a shared store may see them. */
  final String seal;

  /** Whether version 0.1 has made it, which sealed each line as it came. */
  final boolean isLegacy;

  /** The values behind the seal, once a request has had them, which spares later ones a hash. */
  private volatile @Nullable String opened;

  Variant(List<String> names, String seal, boolean isLegacy) {
    this.names = names;
    this.seal = seal;
    this.isLegacy = isLegacy;
  }

  static Variant of(List<String> names, Asker asker, UnaryOperator<String> disguise) {
    return names.isEmpty()
        ? ANY
        : new Variant(names, disguise.apply(values(names, asker::headers, false)), false);
  }

  boolean suits(Request request, UnaryOperator<String> disguise) {
    return names.isEmpty()
        || suits(
            name -> name.equals(Asker.PEER) ? List.of(request.peer()) : request.headers(name),
            disguise);
  }

  boolean suits(Function<String, List<String>> headers, UnaryOperator<String> disguise) {
    if (names.isEmpty()) {
      return true;
    }
    String values = values(names, headers, isLegacy);
    if (opened == null && seal.equals(disguise.apply(values))) {
      opened = values;
    }
    return values.equals(opened);
  }

  boolean isSameAs(Variant other) {
    return names.equals(other.names) && seal.equals(other.seal) && isLegacy == other.isLegacy;
  }

  private static String values(
      List<String> names, Function<String, List<String>> headers, boolean isLegacy) {
    var text = new StringBuilder();
    for (String name : names) {
      List<String> lines = headers.apply(name);
      if (isLegacy) {
        lines.forEach(line -> Asker.add(text, line));
      } else if (!lines.isEmpty()) {
        Asker.add(text, tidy(String.join(name.equals("cookie") ? ";" : ",", lines)));
      }
      text.append('\n');
    }
    return Keys.of(text.toString());
  }

  /** Takes out the spaces that mean nothing: around a comma or a semicolon outside quotes. */
  static String tidy(String value) {
    var text = new StringBuilder(value.length());
    boolean isQuoted = false;
    int start = 0;
    for (int at = 0; at < value.length(); at++) {
      char c = value.charAt(at);
      if (c == '"') {
        isQuoted = !isQuoted;
      } else if (c == '\\' && isQuoted) {
        at++;
      } else if ((c == ',' || c == ';') && !isQuoted) {
        text.append(value.substring(start, at).trim()).append(c);
        start = at + 1;
      }
    }
    return text.append(value.substring(start).trim()).toString();
  }
}
