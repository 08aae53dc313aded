package dev.weir.rule;

import dev.weir.body.BodyFields;
import dev.weir.body.Query;
import dev.weir.http.Request;
import dev.weir.http.RequestSource;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.spi.ThrottledLog;
import java.text.Normalizer;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A value of a request: who is counted, or what a condition compares. */
public final class Source {
  /** Internal: the value of {@link #global()}. */
  public static final String EVERYONE = "*";

  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Source IP = new Source("ip", (caller, matched) -> caller.client());
  private static final Source GLOBAL = new Source("global", (caller, matched) -> EVERYONE);

  private interface Reader {
    @Nullable String read(Caller caller, Condition matched);
  }

  private final String name;
  private final Reader reader;
  private final @Nullable Function<BodyFields, List<String>> ofBody;
  private final boolean isFolded;

  /** Set where the reader is the application's code. */
  private final @Nullable ThrottledLog failure;

  private Source(String name, Reader reader) {
    this(name, reader, null, null);
  }

  private Source(
      String name,
      Reader reader,
      @Nullable Function<BodyFields, List<String>> ofBody,
      @Nullable ThrottledLog failure) {
    this.name = name;
    this.reader = reader;
    this.ofBody = ofBody;
    this.failure = failure;
    this.isFolded = name.startsWith("query:") || ofBody != null;
  }

  /** Where only one value will do, a field that has several has none. */
  private static Source ofBody(String name, Function<BodyFields, List<String>> values) {
    Reader only =
        (caller, matched) -> {
          List<String> all = BodyFields.search(caller.request(), values);
          return all.isEmpty() || !all.stream().allMatch(all.get(0)::equals) ? null : all.get(0);
        };
    return new Source(name, only, values, null);
  }

  private static Source ofRequest(String name, RequestSource source) {
    return new Source(name, (caller, matched) -> source.read(caller.request()));
  }

  /** The client's address. */
  public static Source ip() {
    return IP;
  }

  /** The same for every request. */
  public static Source global() {
    return GLOBAL;
  }

  /** The name of the signed-in user. */
  public static Source user() {
    return ofRequest("user", Request::user);
  }

  /** The id of the caller's live session. */
  public static Source session() {
    return ofRequest("session", Request::session);
  }

  /** The host name that was asked for, in lower case. */
  public static Source host() {
    return ofRequest("host", request -> canonicalHost(request.host()));
  }

  /** The method and the pattern that matched. */
  public static Source route() {
    return new Source("route", (caller, matched) -> matched.route(caller));
  }

  /** The first value of a header. */
  public static Source header(String name) {
    return ofRequest("header:" + token(name), request -> request.header(name));
  }

  /** The first cookie of this name. */
  public static Source cookie(String name) {
    return ofRequest("cookie:" + token(name), request -> request.cookie(name));
  }

  /** The first value of a query parameter. As a key, it is trimmed and case-folded. */
  public static Source query(String name) {
    return ofRequest("query:" + name, request -> Query.first(request.query(), name));
  }

  /** A field of a form, or a query parameter. As a key, it is trimmed and case-folded. */
  public static Source form(String name) {
    return ofBody("form:" + name, fields -> fields.form(name));
  }

  /** A value in a JSON body, as {@code /user/phone}. As a key, it is trimmed and case-folded. */
  public static Source json(String pointer) {
    if (!pointer.startsWith("/")) {
      throw InvalidValueException.suggesting(
          "a JSON pointer has a / before each name",
          "json:/" + pointer.replaceFirst("^\\$\\.", "").replace('.', '/'));
    }
    if (pointer.matches(".*~(?![01]).*")) {
      throw new IllegalArgumentException("in a JSON pointer, ~ is written ~0 and / is written ~1");
    }
    return ofBody("json:" + pointer, fields -> fields.json(pointer));
  }

  /**
   * The segment that {@code {variable}} stands for in the pattern that matched, or else in a JAX-RS
   * template.
   */
  public static Source path(String variable) {
    return new Source("path:" + variable, (caller, matched) -> matched.variable(variable, caller));
  }

  /** A request attribute, as text. */
  public static Source attribute(String name) {
    return guarded("attribute:" + name, request -> Objects.toString(request.attribute(name), null));
  }

  /** The application's own source. */
  public static Source of(RequestSource source) {
    return guarded("class:" + source.getClass().getName(), source);
  }

  private static Source guarded(String name, RequestSource source) {
    return new Source(
        name, (caller, matched) -> source.read(caller.request()), null, new ThrottledLog());
  }

  private static String token(String name) {
    if (!TOKEN.matcher(name).matches()) {
      throw new IllegalArgumentException("a header or cookie name has no spaces or separators");
    }
    return name;
  }

  static String canonicalHost(String host) {
    return (host.endsWith(".") ? host.substring(0, host.length() - 1) : host)
        .toLowerCase(Locale.ROOT);
  }

  @Nullable String read(Caller caller, Condition matched) {
    try {
      return readOrThrow(caller, matched);
    } catch (RuntimeException e) {
      if (failure == null) {
        throw e;
      }
      failure.once(
          () -> "Weir takes " + name + " as absent when it throws " + ThrottledLog.describe(e));
      return null;
    }
  }

  public @Nullable String readOrThrow(Caller caller, Condition matched) {
    return reader.read(caller, matched);
  }

  /** Every value that the application might see; null stands for none. */
  List<@Nullable String> readAll(Caller caller, Condition matched) {
    List<String> all = ofBody == null ? List.of() : BodyFields.search(caller.request(), ofBody);
    return all.isEmpty()
        ? Collections.singletonList(read(caller, matched))
        : Collections.unmodifiableList(all);
  }

  /** Internal: whether a request can have several values, which must then all be counted. */
  public boolean isOfBody() {
    return ofBody != null;
  }

  /** Internal: the value as it is counted, or null where the request lacks one. */
  public @Nullable String key(Caller caller, Condition matched) {
    return asKey(read(caller, matched));
  }

  /** Internal: as {@link #key}, for each value that the application might see. */
  public Collection<@Nullable String> keys(Caller caller, Condition matched) {
    Set<@Nullable String> keys = new LinkedHashSet<>(2);
    readAll(caller, matched).forEach(value -> keys.add(asKey(value)));
    return keys;
  }

  /** Internal: how a value of this source is counted. */
  public @Nullable String asKey(@Nullable String value) {
    String key = value;
    if (key != null && isFolded) {
      // Lower case on both sides, or some spellings (the capital sharp s) stay apart.
      key =
          Normalizer.normalize(key, Normalizer.Form.NFKC)
              .trim()
              .strip()
              .toLowerCase(Locale.ROOT)
              .toUpperCase(Locale.ROOT)
              .toLowerCase(Locale.ROOT);
    }
    return key == null || key.isEmpty() ? null : key;
  }

  /** Internal: whether an operator may see this source's values. */
  public boolean isVisible() {
    return List.of("ip", "user", "host", "route", "global").contains(name);
  }

  /** The path variable that this source reads, if it reads one. */
  @Nullable String variable() {
    return name.startsWith("path:") ? name.substring("path:".length()) : null;
  }

  /** Whether the value may come from the application's authentication. */
  public boolean readsIdentity() {
    return List.of("user", "attribute", "class").contains(kind());
  }

  /** Internal: the source without its name, which a placeholder may have given. */
  public String kind() {
    return name.split(":", 2)[0];
  }

  /** The source as a rules file would give it. */
  @Override
  public String toString() {
    return name;
  }
}
