package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;

import dev.weir.fallback.Steps;
import dev.weir.http.DegradationResponder;
import java.net.URLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses fallback steps such as {@code file:/WEB-INF/busy.html 200}. */
final class FallbackParser {
  private static final int LARGEST_FILE = 4 << 20;
  private static final List<String> STEPS =
      List.of("cache", "shared-cache", "file", "redirect", "proceed", "waiting-room", "class");
  private static final List<String> WITH_ARGUMENT = List.of("file", "redirect", "class");
  private static final Pattern WITH_STATUS = Pattern.compile("(.*\\S) +(\\d{1,9})");

  private FallbackParser() {}

  static DegradationResponder[] parse(List<String> items, Resources resources) {
    var steps = new DegradationResponder[items.size()];
    for (int i = 0; i < steps.length; i++) {
      String[] parts = items.get(i).split(":", 2);
      forbid(
          parts[0].strip().equalsIgnoreCase("forward"),
          "a forward would skip authentication; use proceed or redirect");
      String kind = Spelling.oneOf(parts[0].strip(), STEPS);
      String argument = parts.length == 2 ? parts[1].strip() : "";
      forbid(
          WITH_ARGUMENT.contains(kind) == argument.isEmpty() && !kind.equals("waiting-room"),
          "steps are written file:PATH, redirect:URL and class:NAME, and the others take nothing");
      forbid(
          i < steps.length - 1 && (kind.equals("file") || kind.equals("proceed")),
          "file and proceed always answer, so a step after them has no effect");
      steps[i] =
          switch (kind) {
            case "file" -> file(argument, resources);
            case "cache" -> Steps.cache();
            case "shared-cache" -> Steps.sharedCache();
            case "waiting-room" ->
                argument.isEmpty()
                    ? Steps.waitingRoom()
                    : Steps.waitingRoom(AmountParser.duration(argument, Duration.ofDays(1)));
            case "redirect" -> Steps.redirect(argument);
            case "class" -> resources.instantiate(argument, DegradationResponder.class);
            default -> Steps.proceed();
          };
    }
    return steps;
  }

  private static DegradationResponder file(String argument, Resources resources) {
    Matcher withStatus = WITH_STATUS.matcher(argument);
    boolean hasStatus = withStatus.matches();
    String path = hasStatus ? withStatus.group(1) : argument;
    byte[] content = resources.read(path, LARGEST_FILE);
    String type =
        Objects.requireNonNullElse(
            URLConnection.guessContentTypeFromName(path), "application/octet-stream");
    if (type.startsWith("text/")) {
      type += ";charset=utf-8";
    }
    return hasStatus
        ? Steps.file(type, content, Integer.parseInt(withStatus.group(2)))
        : Steps.file(type, content);
  }
}
