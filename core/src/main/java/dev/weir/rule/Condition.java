package dev.weir.rule;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.address.Address;
import dev.weir.address.Range;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.PathPattern;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Set;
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
public final class Condition {
  /** Internal: the methods that a condition can name. */
  public static final Set<String> METHODS =
      Set.of(
          "GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY SEARCH REPORT PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK"
              .split(" "));

  private static final Condition ALWAYS = new Condition(null, null, null, List.of());

  private interface Test {
    boolean holds(Caller caller, Condition matched, boolean isInDoubtSo);
  }

  private record Term(@Nullable Source source, boolean readsIdentity, Test test) {
    @Nullable String variable() {
      return source == null ? null : source.variable();
    }
  }

  private final @Nullable String method;
  private final @Nullable PathPattern path;
  private final @Nullable PathPattern extension;
  private final List<Term> terms;
  private final @Nullable String handler;

  private Condition(
      @Nullable String method,
      @Nullable PathPattern path,
      @Nullable PathPattern extension,
      List<Term> terms) {
    this(method, path, extension, terms, null);
  }

  private Condition(
      @Nullable String method,
      @Nullable PathPattern path,
      @Nullable PathPattern extension,
      List<Term> terms,
      @Nullable String handler) {
    this.handler = handler;
    this.method = method;
    this.path = path;
    this.extension = extension;
    this.terms = terms;
  }

  /** Holds for every request. */
  public static Condition always() {
    return ALWAYS;
  }

  /** Internal: stands for the match of a request whose handler has named the rule. */
  public static Condition handler(String name) {
    return new Condition(null, null, null, List.of(), name);
  }

  /** The request has this method. {@code GET} covers {@code HEAD}. */
  public static Condition method(String method) {
    String name = method.toUpperCase(Locale.ROOT);
    if (!METHODS.contains(name)) {
      throw new IllegalArgumentException("that is not an HTTP method");
    }
    return new Condition(name, null, null, List.of());
  }

  /** The path within the application fits {@code /a/{id}}, {@code /a/*} or {@code *.pdf}. */
  public static Condition path(String pattern) {
    PathPattern.checkSyntax(pattern);
    return pathAsWritten(pattern);
  }

  /** Internal: a path in which what looks like another tool's pattern is meant as it stands. */
  public static Condition pathAsWritten(String pattern) {
    var parsed = new PathPattern(pattern);
    return parsed.isExtension()
        ? new Condition(null, null, parsed, List.of())
        : new Condition(null, parsed, null, List.of());
  }

  /** The signed-in user holds this role. */
  public static Condition role(String role) {
    return of(
        new Term(null, true, (caller, matched, isInDoubtSo) -> caller.request().hasRole(role)));
  }

  /** The client's address is in one of these addresses or ranges, or {@code private}. */
  public static Condition ip(String... ranges) {
    List<Range> parsed = Stream.of(ranges).flatMap(range -> Range.parse(range).stream()).toList();
    Test test =
        (caller, matched, isInDoubtSo) -> {
          Address address = caller.address();
          return address != null && Range.anyContains(parsed, address);
        };
    return of(new Term(null, false, test));
  }

  /** The source has exactly this value. */
  public static Condition is(Source source, String value) {
    if (source == Source.ip()) {
      return ip(value);
    }
    if (source == Source.global()) {
      throw new IllegalArgumentException("global has no value to compare");
    }
    if (value.isEmpty()) {
      throw new IllegalArgumentException("a value must follow the =");
    }
    if (source.kind().equals("route")) {
      throw new IllegalArgumentException("write the method and the path as terms, as GET /a");
    }
    boolean isHost = source.kind().equals("host");
    if (isHost && !value.matches("[\\w-][\\w.-]*|\\[.*]")) {
      throw new IllegalArgumentException("a host is one whole name, without a port or a wildcard");
    }
    byte[] expected = (isHost ? Source.canonicalHost(value) : value).getBytes(UTF_8);
    // In constant time, as the value may be a token.
    Predicate<@Nullable String> isExpected =
        actual -> actual != null && MessageDigest.isEqual(actual.getBytes(UTF_8), expected);
    Test test =
        (caller, matched, isInDoubtSo) ->
            (isInDoubtSo && source.isOfBody())
                ? source.readAll(caller, matched).stream().anyMatch(isExpected)
                : isExpected.test(source.read(caller, matched));
    return of(new Term(source, source.readsIdentity(), test));
  }

  private static Condition of(Term term) {
    return new Condition(null, null, null, List.of(term));
  }

  /** Holds where both do. */
  public Condition and(Condition other) {
    return new Condition(
        atMostOne(method, other.method, "method"),
        atMostOne(path, other.path, "path"),
        atMostOne(extension, other.extension, "extension"),
        Stream.concat(terms.stream(), other.terms.stream()).toList());
  }

  private static <T> @Nullable T atMostOne(@Nullable T one, @Nullable T other, String what) {
    if (one != null && other != null) {
      throw new IllegalArgumentException(
          "all terms of a condition must hold, and a request has one "
              + what
              + "; for either, write two conditions with a comma between them");
    }
    return one == null ? other : one;
  }

  /**
   * Internal: the first of a rule's {@code match} conditions that holds for any value of a field.
   */
  public static @Nullable Condition firstMatch(List<Condition> conditions, Caller caller) {
    return first(conditions, caller, ALWAYS, true);
  }

  /** Internal: whether one holds beyond doubt. {@code matched} gives path variables. */
  public static boolean excuse(List<Condition> conditions, Caller caller, Condition matched) {
    return first(conditions, caller, matched, false) != null;
  }

  private static @Nullable Condition first(
      List<Condition> conditions, Caller caller, Condition matched, boolean isInDoubtSo) {
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i).holds(caller, matched, isInDoubtSo)) {
        return conditions.get(i);
      }
    }
    return null;
  }

  private boolean holds(Caller caller, Condition matched, boolean isInDoubtSo) {
    if (!fitsRoute(caller)) {
      return false;
    }
    for (int i = 0; i < terms.size(); i++) {
      Term term = terms.get(i);
      boolean isOwn = matched == ALWAYS || declares(term.variable());
      if (!term.test.holds(caller, isOwn ? this : matched, isInDoubtSo)) {
        return false;
      }
    }
    return true;
  }

  /** Internal: whether the method and the path fit one of these, whatever its other terms say. */
  public static boolean anyFitsRoute(List<Condition> conditions, Caller caller) {
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i).fitsRoute(caller)) {
        return true;
      }
    }
    return false;
  }

  private boolean fitsRoute(Caller caller) {
    return hasMethod(caller) && fits(path, caller) && fits(extension, caller);
  }

  private boolean hasMethod(Caller caller) {
    if (method == null) {
      return true;
    }
    String actual = caller.method();
    return method.equalsIgnoreCase(actual) || (method.equals("GET") && actual.equals("HEAD"));
  }

  private static boolean fits(@Nullable PathPattern pattern, Caller caller) {
    if (pattern == null || pattern.matchesAll() || pattern.matches(caller.path())) {
      return true;
    }
    String directory = caller.welcomeDirectory();
    return directory != null && pattern.matches(directory);
  }

  /** Internal: the segments that a path must begin with for this to hold. */
  public List<String> segments() {
    return path == null ? List.of() : path.segments();
  }

  public @Nullable String methodName() {
    return method;
  }

  public @Nullable PathPattern pathPattern() {
    return path;
  }

  public @Nullable PathPattern extensionPattern() {
    return extension;
  }

  /** Internal: whether this asks for more than a method and a path. */
  public boolean hasTerms() {
    return !terms.isEmpty();
  }

  /** Internal: whether a term compares the client's address. */
  public boolean readsAddress() {
    return terms.stream().anyMatch(term -> term.source == null && !term.readsIdentity);
  }

  String route(Caller caller) {
    String actual = caller.method().toUpperCase(Locale.ROOT);
    // Made-up methods share one count, or each would earn a fresh one.
    String known = actual.equals("HEAD") ? "GET" : METHODS.contains(actual) ? actual : "OTHER";
    if (handler != null) {
      return known + " " + handler;
    }
    if (extension == null) {
      return known + " " + (path == null ? "/*" : path);
    }
    return known + " " + (path == null ? "" : path + " ") + extension;
  }

  boolean declares(@Nullable String variable) {
    return variable != null && path != null && path.declares(variable);
  }

  @Nullable String variable(String name, Caller caller) {
    String own = path == null ? null : path.read(name, caller.path());
    return own != null ? own : caller.request().pathVariable(name);
  }

  /** Internal: whether a term asks what the application's authentication may have found out. */
  public boolean readsIdentity() {
    return terms.stream().anyMatch(Term::readsIdentity);
  }

  public Stream<Source> sources() {
    return terms.stream().flatMap(term -> Stream.ofNullable(term.source));
  }

  /** Internal: the path variables that terms compare and that this condition's own path lacks. */
  public Stream<String> undeclaredVariables() {
    return terms.stream()
        .flatMap(term -> Stream.ofNullable(term.variable()))
        .filter(v -> !declares(v));
  }
}
