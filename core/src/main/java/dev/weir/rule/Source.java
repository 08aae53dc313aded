package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.body.Query;
import dev.weir.http.Request;
import dev.weir.http.RequestSource;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.InvalidValueException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** A value of a request: who is counted, or what a condition compares. */
public abstract sealed class Source permits CompiledSource {
  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  /** Sources come from the static methods. */
  protected Source() {}

  /** The client's address. */
  public static Source ip() {
    return CompiledSource.IP;
  }

  /** The same for every request. */
  public static Source global() {
    return CompiledSource.GLOBAL;
  }

  /** The name of the signed-in user. */
  public static Source user() {
    return CompiledSource.ofRequest("user", Request::user);
  }

  /** The id of the caller's live session. */
  public static Source session() {
    return CompiledSource.ofRequest("session", Request::session);
  }

  /** The host name that was asked for, in lower case. */
  public static Source host() {
    return CompiledSource.ofRequest("host", request -> canonicalHost(request.host()));
  }

  /** The method and the pattern that matched. */
  public static Source route() {
    return CompiledSource.ROUTE;
  }

  /** The first value of a header. */
  public static Source header(String name) {
    return CompiledSource.ofRequest("header:" + token(name), request -> request.header(name));
  }

  /** The first cookie of this name. */
  public static Source cookie(String name) {
    return CompiledSource.ofRequest("cookie:" + token(name), request -> request.cookie(name));
  }

  /** The first value of a query parameter. As a key, it is trimmed and case-folded. */
  public static Source query(String name) {
    return CompiledSource.ofRequest("query:" + name, request -> Query.first(request.query(), name));
  }

  /** A field of a form, or a query parameter. As a key, it is trimmed and case-folded. */
  public static Source form(String name) {
    return CompiledSource.ofBody("form:" + name, fields -> fields.form(name));
  }

  /** A value in a JSON body, as {@code /user/phone}. As a key, it is trimmed and case-folded. */
  public static Source json(String pointer) {
    if (!pointer.startsWith("/")) {
      throw InvalidValueException.suggesting(
          "a JSON pointer has a / before each name",
          "json:/" + pointer.replaceFirst("^\\$\\.", "").replace('.', '/'));
    }
    forbid(
        pointer.matches(".*~(?![01]).*"), "in a JSON pointer, ~ is written ~0 and / is written ~1");
    return CompiledSource.ofBody("json:" + pointer, fields -> fields.json(pointer));
  }

  /**
   * The segment that {@code {variable}} stands for in the pattern that matched, or else in a JAX-RS
   * template.
   */
  public static Source path(String variable) {
    return CompiledSource.ofPathVariable(variable);
  }

  /** A request attribute, as text. */
  public static Source attribute(String name) {
    return CompiledSource.ofApplication(
        "attribute:" + name, request -> Objects.toString(request.attribute(name), null));
  }

  /** The application's own source. */
  public static Source of(RequestSource source) {
    return CompiledSource.ofApplication("class:" + source.getClass().getName(), source);
  }

  private static String token(String name) {
    require(TOKEN.matcher(name).matches(), "a header or cookie name has no spaces or separators");
    return name;
  }

  static String canonicalHost(String host) {
    return (host.endsWith(".") ? host.substring(0, host.length() - 1) : host)
        .toLowerCase(Locale.ROOT);
  }

  /** The source as a rules file would give it. */
  @Override
  public abstract String toString();
}
