package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.http.Request;
import dev.weir.testing.Site;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;

/** Paths and the headers that refusals and waiting rooms read. */
final class Requests {
  private static final Site CLOSED = new Site("limit: 0");

  private Requests() {}

  /**
   * A pattern and a raw path, on a line each. The path tree agrees with the plain search, no
   * spelling of a path escapes its rule, and dot segments go as they do in the JDK.
   */
  static void paths(byte[] input) {
    String[] lines = new String(input, UTF_8).split("\n", 2);
    String raw = "/" + lines[lines.length - 1];
    String path = Request.canonicalPath(raw);
    assertThat(path + "/").startsWith("/").doesNotContain("/./", "/../");
    assertThat(path).doesNotContain("//").isEqualTo(Request.canonicalPath("/x/..;a//." + raw));
    assertThat(Request.decodedPath(raw).split("/", -1)).hasSameSizeAs(raw.split("/", -1));
    if (raw.matches("[\\w./-]{1,200}")) {
      String normal = URI.create("http://host" + raw).normalize().getPath();
      assertThat(path).isEqualTo(normal.replaceAll("/\\.\\.(?=/|$)|/$", "").replaceAll("^$", "/"));
    }
    if (lines[0].matches("[/*][^ ,:=]*+") && !path.contains("?")) {
      Texts.start(Weir.builder().set("rules.a.limit", "0").set("rules.a.match", lines[0]))
          .ifPresent(
              site -> {
                boolean isMet = !site.weir.control().explain(get(path)).rules().isEmpty();
                assertThat(site.status(get(path))).isEqualTo(isMet ? 429 : 200);
                if (isMet) {
                  assertThat(site.status(get(path.replace("/", "//")))).isEqualTo(429);
                }
                site.weir.close();
              });
    }
  }

  /** Whatever is accepted, the refusal is JSON, or a page for one who names HTML. */
  static void accept(byte[] input) throws IOException {
    String accept = new String(input, ISO_8859_1);
    Site.Answer answer = CLOSED.send(get("/").with("Accept", accept));
    assertThat(answer.status()).isEqualTo(429);
    assertWellFormed(answer);
    if (answer.headers().get("Content-Type").startsWith("text/html")) {
      assertThat(accept.toLowerCase(Locale.ROOT)).contains("text/html");
    } else {
      assertThat(Bodies.JSON.readTree(answer.body()).get("status").asInt()).isEqualTo(429);
    }
  }

  /** Neither the input nor a real ticket with the input written over its start lets anyone in. */
  static void tickets(byte[] input) {
    var site = new Site("by: global", "limit: 1/min paced", "fallback: waiting-room");
    site.send(get("/"));
    String real = site.send(get("/")).headers().get("Weir-Ticket");
    site.clock.advance(Duration.ofMinutes(1));
    String text = new String(input, ISO_8859_1);
    String altered = text + real.substring(Math.min(text.length(), real.length()));
    for (String forged : new String[] {text, altered, real + text}) {
      if (!forged.strip().equals(real)) {
        Site.Answer answer = site.send(get("/").with("Weir-Ticket", forged));
        assertThat(answer.status()).as(forged).isEqualTo(429);
        assertThat(answer.headers().get("Weir-Ticket")).isNotIn(forged, real);
        assertWellFormed(answer);
      }
    }
    assertThat(site.status(get("/").with("Weir-Ticket", real))).isEqualTo(200);
    site.weir.close();
  }

  static void assertWellFormed(Site.Answer answer) {
    assertThat(answer.status()).isNotEqualTo(500);
    assertThat(answer.headers().values().toString()).matches("[\\x20-\\x7e]*+");
  }
}
