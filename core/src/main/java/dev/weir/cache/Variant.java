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

  /** The hash of the values, which a shared store may see. */
  final String valuesHash;

  /** Whether version 0.1 made it, which hashed the lines without normalizing them. */
  final boolean isLegacy;

  /** The values, once a request has matched the hash. Later requests then need no hashing. */
  private volatile @Nullable String knownValues;

  Variant(List<String> names, String valuesHash, boolean isLegacy) {
    this.names = names;
    this.valuesHash = valuesHash;
    this.isLegacy = isLegacy;
  }

  static Variant of(List<String> names, CallerIdentity identity, UnaryOperator<String> storeHash) {
    return names.isEmpty()
        ? ANY
        : new Variant(names, storeHash.apply(values(names, identity::headers, false)), false);
  }

  boolean matches(Request request, UnaryOperator<String> storeHash) {
    return names.isEmpty()
        || matches(
            name ->
                name.equals(CallerIdentity.PEER) ? List.of(request.peer()) : request.headers(name),
            storeHash);
  }

  boolean matches(Function<String, List<String>> headers, UnaryOperator<String> storeHash) {
    if (names.isEmpty()) {
      return true;
    }
    String values = values(names, headers, isLegacy);
    if (knownValues == null && valuesHash.equals(storeHash.apply(values))) {
      knownValues = values;
    }
    return values.equals(knownValues);
  }

  boolean isSameAs(Variant other) {
    return names.equals(other.names)
        && valuesHash.equals(other.valuesHash)
        && isLegacy == other.isLegacy;
  }

  private static String values(
      List<String> names, Function<String, List<String>> headers, boolean isLegacy) {
    var text = new StringBuilder();
    for (String name : names) {
      List<String> lines = headers.apply(name);
      if (isLegacy) {
        lines.forEach(line -> CallerIdentity.appendField(text, line));
      } else if (!lines.isEmpty()) {
        CallerIdentity.appendField(
            text, normalize(String.join(name.equals("cookie") ? ";" : ",", lines)));
      }
      text.append('\n');
    }
    return Keys.of(text.toString());
  }

  /** Takes out the spaces that mean nothing: around a comma or a semicolon outside quotes. */
  static String normalize(String value) {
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
