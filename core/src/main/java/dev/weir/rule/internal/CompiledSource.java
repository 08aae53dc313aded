package dev.weir.rule.internal;

import dev.weir.body.BadBodyException;
import dev.weir.body.BodyFields;
import dev.weir.http.RequestSource;
import dev.weir.rule.Source;
import dev.weir.spi.ThrottledLog;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a {@link Source} reads its value from a request, and turns that into a client's key. */
public final class CompiledSource extends Source {
  /** The value of {@link #GLOBAL}. */
  public static final String EVERYONE = "*";

  public static final CompiledSource IP =
      new CompiledSource("ip", (caller, matched) -> caller.client());
  public static final CompiledSource GLOBAL =
      new CompiledSource("global", (caller, matched) -> EVERYONE);
  public static final CompiledSource ROUTE =
      new CompiledSource("route", (caller, matched) -> matched.route(caller));

  /** Folding takes time, even where all values come to one key. */
  private static final int MOST_VALUES = 16;

  private interface Reader {
    @Nullable String read(Caller caller, CompiledCondition matched);
  }

  private final String name;
  private final Reader reader;
  private final @Nullable Function<BodyFields, List<String>> bodyValues;
  private final boolean isFolded;

  /** Set where the reader runs the application's code, whose exceptions are logged. */
  private final @Nullable ThrottledLog failureLog;

  private CompiledSource(String name, Reader reader) {
    this(name, reader, null, null);
  }

  private CompiledSource(
      String name,
      Reader reader,
      @Nullable Function<BodyFields, List<String>> bodyValues,
      @Nullable ThrottledLog failureLog) {
    this.name = name;
    this.reader = reader;
    this.bodyValues = bodyValues;
    this.failureLog = failureLog;
    this.isFolded = name.startsWith("query:") || bodyValues != null;
  }

  /** A field of the body. If it has several different values, {@link #read} finds none. */
  public static CompiledSource ofBody(String name, Function<BodyFields, List<String>> values) {
    Reader only =
        (caller, matched) -> {
          List<String> all = BodyFields.search(caller.request(), values);
          return all.isEmpty() || !all.stream().allMatch(all.get(0)::equals) ? null : all.get(0);
        };
    return new CompiledSource(name, only, values, null);
  }

  public static CompiledSource ofRequest(String name, RequestSource source) {
    return new CompiledSource(name, (caller, matched) -> source.read(caller.request()));
  }

  public static CompiledSource ofPathVariable(String name) {
    return new CompiledSource("path:" + name, (caller, matched) -> matched.variable(name, caller));
  }

  /** A source that runs the application's code, and counts as absent when that throws. */
  public static CompiledSource ofApplication(String name, RequestSource source) {
    return new CompiledSource(
        name, (caller, matched) -> source.read(caller.request()), null, new ThrottledLog());
  }

  /** Null where the request has no value. */
  public @Nullable String read(Caller caller, CompiledCondition matched) {
    try {
      return readOrThrow(caller, matched);
    } catch (RuntimeException e) {
      if (failureLog == null) {
        throw e;
      }
      failureLog.threw("Weir takes " + name + " as absent when it throws", e);
      return null;
    }
  }

  @Nullable String readOrThrow(Caller caller, CompiledCondition matched) {
    return reader.read(caller, matched);
  }

  /** Every value that the application might see; null stands for none. */
  public List<@Nullable String> readAll(Caller caller, CompiledCondition matched) {
    List<String> all =
        bodyValues == null ? List.of() : BodyFields.search(caller.request(), bodyValues);
    return all.isEmpty()
        ? Collections.singletonList(read(caller, matched))
        : Collections.unmodifiableList(all);
  }

  /** Whether a request can have several values, which must then all be counted. */
  public boolean isOfBody() {
    return bodyValues != null;
  }

  /** The value as it is counted, or null where the request lacks one. */
  public @Nullable String key(Caller caller, CompiledCondition matched) {
    return asKey(read(caller, matched));
  }

  /** As {@link #key}, for each value that the application might see. */
  public Collection<@Nullable String> keys(Caller caller, CompiledCondition matched) {
    List<@Nullable String> values = readAll(caller, matched);
    if (values.size() > MOST_VALUES) {
      throw new BadBodyException(400, "The request gives one field too many different values.");
    }
    Set<@Nullable String> keys = new LinkedHashSet<>(2);
    values.forEach(value -> keys.add(asKey(value)));
    return keys;
  }

  /** How a value of this source is counted. */
  public @Nullable String asKey(@Nullable String value) {
    String key = value != null && isFolded ? Folding.fold(value) : value;
    return key == null || key.isEmpty() ? null : key;
  }

  /** Whether one address can send any number of different values. */
  public boolean canBeMadeUp() {
    return !List.of("ip", "user", "route", "global").contains(name);
  }

  /** Whether an operator may see this source's values. */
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

  /** As {@code header}: without the name, which may come from a placeholder and be secret. */
  public String kind() {
    return name.split(":", 2)[0];
  }

  @Override
  public String toString() {
    return name;
  }
}
