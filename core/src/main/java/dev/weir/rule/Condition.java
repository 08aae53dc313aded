package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.address.Address;
import dev.weir.address.AddressRange;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.PathPattern;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request must be like. Terms are joined with {@link #and}:
 *
 * <pre>{@code
 * Condition.method("POST").and(Condition.path("/login"))
 * }</pre>
 */
public abstract sealed class Condition permits CompiledCondition {
  /** Conditions come from the static methods. */
  protected Condition() {}

  /** Holds for every request. */
  public static Condition always() {
    return CompiledCondition.ALWAYS;
  }

  /** The request has this method. {@code GET} covers {@code HEAD}. */
  public static Condition method(String method) {
    String name = method.toUpperCase(Locale.ROOT);
    require(CompiledCondition.METHODS.contains(name), "that is not an HTTP method");
    return CompiledCondition.ofMethod(name);
  }

  /** The path within the application fits {@code /a/{id}}, {@code /a/*} or {@code *.pdf}. */
  public static Condition path(String pattern) {
    PathPattern.checkSyntax(pattern);
    return CompiledCondition.ofPath(pattern);
  }

  /** The signed-in user holds this role. */
  public static Condition role(String role) {
    return CompiledCondition.ofTerm(
        null, true, (caller, matched, isAnyValueEnough) -> caller.request().hasRole(role));
  }

  /** The client's address is in one of these addresses or ranges, or {@code private}. */
  public static Condition ip(String... ranges) {
    List<AddressRange> parsed =
        Stream.of(ranges).flatMap(range -> AddressRange.parse(range).stream()).toList();
    CompiledCondition.Test test =
        (caller, matched, isAnyValueEnough) -> {
          Address address = caller.address();
          return address != null && AddressRange.anyContains(parsed, address);
        };
    return CompiledCondition.ofTerm(null, false, test);
  }

  /** The source has exactly this value. */
  public static Condition is(Source source, String value) {
    var compiled = (CompiledSource) source;
    if (source == Source.ip()) {
      return ip(value);
    }
    forbid(source == Source.global(), "global has no value to compare");
    forbid(value.isEmpty(), "a value must follow the =");
    forbid(compiled.kind().equals("route"), "write the method and the path as terms, as GET /a");
    boolean isHost = compiled.kind().equals("host");
    forbid(
        isHost && !value.matches("[\\w-][\\w.-]*|\\[.*]"),
        "a host is one whole name, without a port or a wildcard");
    byte[] expected = (isHost ? Source.canonicalHost(value) : value).getBytes(UTF_8);
    // In constant time, as the value may be a token.
    Predicate<@Nullable String> isExpected =
        actual -> actual != null && MessageDigest.isEqual(actual.getBytes(UTF_8), expected);
    CompiledCondition.Test test =
        (caller, matched, isAnyValueEnough) ->
            (isAnyValueEnough && compiled.isOfBody())
                ? compiled.readAll(caller, matched).stream().anyMatch(isExpected)
                : isExpected.test(compiled.read(caller, matched));
    return CompiledCondition.ofTerm(compiled, compiled.readsIdentity(), test);
  }

  /** Holds where both do. */
  public abstract Condition and(Condition other);
}
