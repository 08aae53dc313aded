package dev.weir.fallback.internal;

import static dev.weir.fallback.internal.WaitingRoom.GRACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Charges;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.Caller;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a ticket from a request, and writes the reply that carries one: a page that reloads itself
 * for a browser, else JSON.
 */
final class TicketReply {
  private static final String HEADER = "Weir-Ticket";
  private static final Pattern COOKIE_PATH = Pattern.compile("[\\w/.~%-]+");

  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  /** A page shows a new position this often, where a policy keeps its script from running. */
  private static final long REFRESH_SECONDS = 30;

  private static final String PAGE =
      PlainRefusal.PAGE_START
          + """
          <meta http-equiv="refresh" content="%d">
          <title>You are in the queue</title>
          <h1>You are in the queue</h1>
          <p>You are number <b id="position">%d</b>, and your turn comes in about <b id="wait" data-seconds="%d">%s</b>.</p>
          <p>Keep this page open, and it lets you in by itself. Reloading keeps your place, which needs cookies.</p>
          <script>
          const position = document.getElementById("position"), first = position.textContent;
          const wait = document.getElementById("wait"), turn = Date.now() + 1000 * wait.dataset.seconds;
          setInterval(() => {
            const left = Math.max(1, Math.ceil((turn - Date.now()) / 1000));
            position.textContent = Math.ceil(first * left / wait.dataset.seconds);
            wait.textContent = left >= 120 ? Math.ceil(left / 60) + " minutes" : left + (left > 1 ? " seconds" : " second");
          }, 250);
          </script>
          """;

  private final String rule;
  private final String cookie;

  TicketReply(String rule) {
    this.rule = rule;
    this.cookie = "weir-ticket-" + Keys.hash(rule).substring(0, 8);
  }

  /** A page can repeat only a GET, and a preflight is never repeated. */
  static boolean canComeBack(Caller caller) {
    Request request = caller.request();
    return !caller.isPreflight()
        && (request.method().equals("GET") || !AcceptHeader.prefersHtml(request.header("Accept")));
  }

  @Nullable String read(Request request) {
    String ticket = request.header(HEADER);
    return ticket != null ? ticket : request.cookie(cookie);
  }

  Reply write(Request request, Refusal refusal, String ticket, long position, long micros) {
    long seconds = Math.max(1, Charges.seconds(micros));
    Reply reply =
        AcceptHeader.prefersHtml(request.header("Accept"))
            ? page(refusal, position, seconds)
            : json(refusal, ticket, position, seconds);
    String path =
        COOKIE_PATH.matcher(request.contextPath()).matches() ? request.contextPath() : "/";
    return reply
        .withHeader("Retry-After", Long.toString(seconds))
        .withHeader(HEADER, ticket)
        .withHeader(
            "Set-Cookie",
            cookie
                + ("=" + ticket + "; Path=" + path + "; Max-Age=" + (seconds + GRACE.toSeconds()))
                // Without a date, the JDK's client sends the cookie back in a form that Tomcat
                // drops.
                + ("; Expires=" + DATE.format(Instant.now().plusSeconds(seconds).plus(GRACE)))
                + "; HttpOnly; SameSite=Lax"
                + (request.url().startsWith("https:") ? "; Secure" : ""));
  }

  private static Reply page(Refusal refusal, long position, long seconds) {
    String html =
        String.format(
            Locale.ROOT,
            PAGE,
            Math.min(seconds, REFRESH_SECONDS),
            position,
            seconds,
            PlainRefusal.inWords(seconds));
    return Reply.of(refusal.status(), "text/html", html);
  }

  private Reply json(Refusal refusal, String ticket, long position, long seconds) {
    String json =
        PlainRefusal.problem(
            refusal,
            "You have a place in the queue. Ask again after the wait, with the ticket in the header "
                + HEADER
                + ".",
            rule,
            ",\"ticket\":\"" + ticket + "\",\"position\":" + position + ",\"wait\":" + seconds);
    return Reply.of(refusal.status(), PlainRefusal.PROBLEM, json.getBytes(UTF_8));
  }
}
