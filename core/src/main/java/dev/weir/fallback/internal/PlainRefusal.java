package dev.weir.fallback.internal;

import dev.weir.body.BadBodyException;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/** A rule's answer where no step has a better one: a problem report, or a page for a browser. */
final class PlainRefusal {
  private static final String TYPES = "https://iana.org/assignments/http-problem-types#";
  static final String PROBLEM = "application/problem+json";

  static final String PAGE_START =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <style>body{font:1.1rem/1.5 system-ui,sans-serif;max-width:32rem;margin:20vh auto;padding:0 1.5rem}</style>
      """;

  private final String rule;
  private final ConcurrentHashMap<List<?>, Reply> problems = new ConcurrentHashMap<>();

  PlainRefusal(String rule) {
    this.rule = rule;
  }

  Reply reply(Request request, Refusal refusal, String policy) {
    if (AcceptHeader.prefersHtml(request.header("Accept"))) {
      return page(refusal);
    }
    // Not a record: on Java 17, the JDK's cache of its equals holds the application's class loader.
    List<?> kind = List.of(refusal.cause(), policy, refusal.retryAfter().isEmpty());
    Reply known = problems.get(kind);
    return known != null ? known : problems.computeIfAbsent(kind, k -> problem(refusal, policy));
  }

  private Reply problem(Refusal refusal, String policy) {
    String policies = ",\"violated-policies\":[\"" + escapeJson(policy) + "\"]";
    String json = problem(refusal, detail(refusal), rule, policies);
    return Reply.of(refusal.status(), PROBLEM, json.getBytes(StandardCharsets.UTF_8));
  }

  /** {@code more} is further members, each after a comma. */
  static String problem(Refusal refusal, String detail, String rule, String more) {
    String type =
        refusal.cause() == Refusal.Cause.BAN
            ? "abnormal-usage-detected"
            : refusal.status() == 429 ? "quota-exceeded" : "temporary-reduced-capacity";
    return ("{\"type\":\"" + TYPES + type + "\",\"title\":\"" + title(refusal))
        + ("\",\"status\":" + refusal.status() + ",\"detail\":\"" + detail)
        + ("\",\"rule\":\"" + escapeJson(rule) + '"' + more + "}\n");
  }

  static Reply of(BadBodyException body) {
    String json =
        "{\"status\":%s,\"detail\":\"%s\"}\n"
            .formatted(body.status(), escapeJson(String.valueOf(body.getMessage())));
    return Reply.of(body.status(), PROBLEM, json.getBytes(StandardCharsets.UTF_8))
        .withHeader("Cache-Control", "no-store");
  }

  private Reply page(Refusal refusal) {
    String title = title(refusal);
    String advice =
        refusal
            .retryAfter()
            .map(wait -> " Please try again in " + inWords(wait.toSeconds()) + ".")
            .orElse("");
    String html =
        PAGE_START
            + ("<title>" + title + "</title>\n<h1>" + title + "</h1>\n")
            + ("<p>" + detail(refusal) + advice + "</p>\n")
            + ("<p><small>Rule: "
                + rule.replace("&", "&amp;").replace("<", "&lt;")
                + "</small></p>\n");
    return Reply.of(refusal.status(), "text/html", html);
  }

  private static String title(Refusal refusal) {
    return refusal.status() == 429 ? "Too Many Requests" : "Service Unavailable";
  }

  private static String detail(Refusal refusal) {
    return switch (refusal.cause()) {
      case LIMIT ->
          refusal.retryAfter().isPresent()
              ? "The rate limit is used up."
              : "The rate limit does not allow this request.";
      case BAN -> "You are shut out for a while, after too many requests.";
      case IN_FLIGHT -> "Too many of your requests are still under way.";
      case BUSY, LOAD -> "The service is too busy for this request.";
      case BREAKER -> "This part of the service is failing, and is given time to recover.";
      case DEGRADED -> "This part of the service is switched off for now.";
      case UPLOADS -> "There are too many uploads under way to read this request's body.";
      case STORE -> "The service cannot take this request right now.";
      case KEYS -> "Too many different names or keys have come from your address.";
    };
  }

  static String inWords(long seconds) {
    long[] sizes = {86_400, 3600, 60};
    String[] units = {" days", " hours", " minutes"};
    for (int i = 0; i < sizes.length; i++) {
      if (seconds >= 2 * sizes[i]) {
        return (seconds + sizes[i] - 1) / sizes[i] + units[i];
      }
    }
    return seconds == 1 ? "1 second" : seconds + " seconds";
  }

  /** Rule names hold no control characters. */
  private static String escapeJson(String name) {
    return name.replace("\\", "\\\\").replace("\"", "\\\"");
  }
}
