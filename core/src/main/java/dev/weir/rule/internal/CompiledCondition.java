package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.rule.Condition;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Condition} is made of, and how a request is tested against it. The method, the path
 * and the extension are kept apart from the other terms: they are cheap, so they are tested first,
 * and rules are indexed by path.
 *
 * <p>A {@code path:NAME} in an {@code except} may name a variable of the rule's {@code match}. So
 * the condition that {@code matched} the request is passed along with it.
 */
public final class CompiledCondition extends Condition {
  /** The methods that a condition can name. */
  public static final Set<String> METHODS =
      Set.of(
          "GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY SEARCH REPORT PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK"
              .split(" "));

  public static final CompiledCondition ALWAYS =
      new CompiledCondition(null, null, null, List.of(), null);

  /** Tests one term. A body field may have several values; then all or any of them must pass. */
  public interface Test {
    boolean holds(Caller caller, CompiledCondition matched, boolean isAnyValueEnough);
  }

  /**
   * The source is null for a role, which reads the identity, and for an address, which does not.
   */
  private record Term(@Nullable CompiledSource source, boolean readsIdentity, Test test) {
    @Nullable String variable() {
      return source == null ? null : source.variable();
    }
  }

  final @Nullable String method;
  final @Nullable PathPattern path;
  final @Nullable PathPattern extension;
  private final List<Term> terms;
  private final boolean readsBody;
  private final @Nullable String handler;

  private CompiledCondition(
      @Nullable String method,
      @Nullable PathPattern path,
      @Nullable PathPattern extension,
      List<Term> terms,
      @Nullable String handler) {
    this.method = method;
    this.path = path;
    this.extension = extension;
    this.terms = terms;
    this.readsBody =
        !terms.isEmpty()
            && terms.stream().anyMatch(term -> term.source != null && term.source.isOfBody());
    this.handler = handler;
  }

  public static List<CompiledCondition> listOf(Condition... conditions) {
    return Stream.of(conditions).map(CompiledCondition.class::cast).toList();
  }

  /** Takes the place of the match, for a rule that an annotation on this handler applies. */
  public static CompiledCondition ofHandler(String name) {
    return new CompiledCondition(null, null, null, List.of(), name);
  }

  public static CompiledCondition ofMethod(String method) {
    return new CompiledCondition(method, null, null, List.of(), null);
  }

  /** Takes literally whatever looks like another tool's pattern. */
  public static CompiledCondition ofPath(String pattern) {
    var parsed = new PathPattern(pattern);
    return parsed.isExtension()
        ? new CompiledCondition(null, null, parsed, List.of(), null)
        : new CompiledCondition(null, parsed, null, List.of(), null);
  }

  public static CompiledCondition ofTerm(
      @Nullable CompiledSource source, boolean readsIdentity, Test test) {
    return new CompiledCondition(
        null, null, null, List.of(new Term(source, readsIdentity, test)), null);
  }

  @Override
  public CompiledCondition and(Condition condition) {
    var other = (CompiledCondition) condition;
    return new CompiledCondition(
        atMostOne(method, other.method, "method"),
        atMostOne(path, other.path, "path"),
        atMostOne(extension, other.extension, "extension"),
        Stream.concat(terms.stream(), other.terms.stream()).toList(),
        null);
  }

  private static <T> @Nullable T atMostOne(@Nullable T one, @Nullable T other, String what) {
    forbid(
        one != null && other != null,
        "all terms of a condition must hold, and a request has one "
            + what
            + "; for either, write two conditions with a comma between them");
    return one == null ? other : one;
  }

  /**
   * The first of a rule's {@code match} conditions that holds. If a body field has several values,
   * any is enough, so that a client cannot escape a rule by adding one.
   */
  public static @Nullable CompiledCondition firstMatch(
      List<CompiledCondition> conditions, Caller caller) {
    return first(conditions, caller, ALWAYS, true);
  }

  /** For {@code except} and {@code exempt}, where all the values of a body field must agree. */
  public static boolean anyHolds(
      List<CompiledCondition> conditions, Caller caller, CompiledCondition matched) {
    return first(conditions, caller, matched, false) != null;
  }

  private static @Nullable CompiledCondition first(
      List<CompiledCondition> conditions,
      Caller caller,
      CompiledCondition matched,
      boolean isAnyValueEnough) {
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i).holds(caller, matched, isAnyValueEnough)) {
        return conditions.get(i);
      }
    }
    return null;
  }

  private boolean holds(Caller caller, CompiledCondition matched, boolean isAnyValueEnough) {
    if (!fitsRoute(caller)) {
      return false;
    }
    for (int i = 0; i < terms.size(); i++) {
      Term term = terms.get(i);
      boolean usesOwnPath = matched == ALWAYS || declares(term.variable());
      if (!term.test.holds(caller, usesOwnPath ? this : matched, isAnyValueEnough)) {
        return false;
      }
    }
    return true;
  }

  /** Whether the method and the path fit one of these, whatever its other terms say. */
  public static boolean anyFitsRoute(List<CompiledCondition> conditions, Caller caller) {
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i).fitsRoute(caller)) {
        return true;
      }
    }
    return false;
  }

  /** Whether testing these may read the request's body. */
  public static boolean anyReadsBody(List<CompiledCondition> conditions, Caller caller) {
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i).readsBody && conditions.get(i).fitsRoute(caller)) {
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

  /** The segments that a path must begin with for this to hold. */
  public List<String> segments() {
    return path == null ? List.of() : path.segments();
  }

  /** Whether this asks for more than a method and a path. */
  public boolean hasTerms() {
    return !terms.isEmpty();
  }

  /** Whether a term compares the client's address. */
  public boolean readsAddress() {
    return terms.stream().anyMatch(term -> term.source == null && !term.readsIdentity);
  }

  String route(Caller caller) {
    String actual = caller.method().toUpperCase(Locale.ROOT);
    // Unknown methods share one key, or a client could get a fresh count with each.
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

  /** Whether a term asks what the application's authentication may have found out. */
  public boolean readsIdentity() {
    return terms.stream().anyMatch(Term::readsIdentity);
  }

  Stream<CompiledSource> sources() {
    return terms.stream().flatMap(term -> Stream.ofNullable(term.source));
  }

  /** The path variables that terms compare and that this condition's own path lacks. */
  Stream<@Nullable String> undeclaredVariables() {
    return sources().map(CompiledSource::variable).filter(name -> name != null && !declares(name));
  }

  public boolean hasUndeclaredVariable() {
    return undeclaredVariables().findAny().isPresent();
  }
}
