package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.http.RequestSource;
import dev.weir.rule.Source;
import dev.weir.rule.internal.InvalidValueException;
import java.util.List;
import java.util.stream.Stream;

/** Parses sources such as {@code ip} and {@code header:X-Api-Key}. */
final class SourceParser {
  private static final List<String> PLAIN =
      List.of("ip", "user", "role", "session", "host", "route", "global");
  private static final List<String> NAMED =
      List.of("header", "cookie", "query", "form", "json", "path", "attribute", "class");
  private static final List<String> ALL = Stream.concat(PLAIN.stream(), NAMED.stream()).toList();

  private SourceParser() {}

  /** Parses sources joined by {@code +}. */
  static Source[] parseJoined(List<String> items, Resources resources) {
    if (items.size() != 1) {
      throw InvalidValueException.suggesting(
          "expected one source, or several joined with +",
          items.isEmpty() ? null : String.join(" + ", items));
    }
    return Tokenizer.split(items.get(0), '+').stream()
        .map(text -> parse(text, resources))
        .toArray(Source[]::new);
  }

  static Source parse(String text, Resources resources) {
    String[] parts = text.split(":", 2);
    String kind = Spelling.oneOf(parts[0].strip(), ALL);
    String name = parts.length == 2 ? parts[1].strip() : "";
    forbid(NAMED.contains(kind) && name.isEmpty(), "this source needs a name, as header:X-Api-Key");
    forbid(PLAIN.contains(kind) && !name.isEmpty(), "this source takes no name");
    forbid(
        name.contains(" ") && !kind.equals("header") && !kind.equals("cookie"),
        "a name has no spaces, and sources are joined with +");
    return switch (kind) {
      case "ip" -> Source.ip();
      case "user" -> Source.user();
      case "session" -> Source.session();
      case "host" -> Source.host();
      case "route" -> Source.route();
      case "global" -> Source.global();
      case "header" -> Source.header(name);
      case "cookie" -> Source.cookie(name);
      case "query" -> Source.query(name);
      case "form" -> Source.form(name);
      case "json" -> Source.json(name);
      case "path" -> Source.path(name);
      case "attribute" -> Source.attribute(name);
      case "class" -> Source.of(resources.instantiate(name, RequestSource.class));
      default ->
          throw InvalidValueException.suggesting(
              "a caller may hold several roles, so a role cannot be counted", "user");
    };
  }
}
