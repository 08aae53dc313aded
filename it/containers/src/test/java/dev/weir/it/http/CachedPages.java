package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/**
 * An application whose pages are new each time. Under most rules, only a URL's first GET passes.
 */
@TestInstance(PER_CLASS)
public abstract class CachedPages {
  protected static final String FAILURE = "The backend is down, as it was asked to be";

  private static final String RULES =
      """
      cache-entry-size: 200kB
      rules:
        own:    {match: GET /own/*,    by: query:id, limit: 1/h, fallback: cache}
        shared: {match: GET /shared/*, by: query:id, limit: 1/h, fallback: shared-cache}
        silent: {match: GET /silent/*, by: query:id, limit: 1/h, fallback: shared-cache}
        ignoring:
          match: GET /ignoring/*
          by: query:id
          limit: 1/h
          fallback: shared-cache
          cache-ignore: cookie:_ga*, header:X-App-Version
        target: {match: /target.page query:to=target, by: query:id, limit: 1/h, fallback: shared-cache}
        open:
          match: GET /open/*
          limit: 1000/h
          fallback: [shared-cache, file:classpath:busy.html 200]
          cache-ignore: header:Test-Journal
        breaks: {match: GET /breaks/*, fallback: cache, breaker: {minimum-calls: 3, open-for: 1h}}
      """;

  protected App app;
  private int ids;

  /** Makes a WAR that has {@link War#endings} serve the pages. */
  public static War withPages(War war) {
    return war.servlet("PageServlet", "*.page")
        .property("parts", "WeirFeature,Authentication,Pages,Pages$Finish,Endings$Control");
  }

  protected War war(Deployer deployer) {
    return deployer.bareWar().filter("GzipFilter$InFront").endings().filter("GzipFilter$Behind");
  }

  @BeforeAll
  protected void deploy(Deployer deployer) {
    War war = withPages(war(deployer)).file("/WEB-INF/classes/busy.html", "busy");
    app = deployer.deploy(war.file("/WEB-INF/classes/weir.yaml", RULES));
  }

  /** A URL that nobody has asked for. */
  protected String fresh(String rule, String query) {
    boolean isLater = query.contains("way=async");
    return "/%s/%s.page?id=%d&%s".formatted(rule, isLater ? "later" : "a", ++ids, query);
  }

  protected static Call failing(Call call, String way) {
    return call.header("Pragma", way);
  }

  /** A copy may be kept a moment after its client has the last byte. */
  protected static Response replay(Call call) {
    var last = new AtomicReference<Response>();
    until(
        "a cache answers",
        () -> {
          last.set(call.send());
          return last.get().header("Age") != null;
        });
    return last.get();
  }

  protected static Response assertReplayed(Call call) {
    Response live = call.send();
    assertThat(live.status()).isEqualTo(200);
    assertThat(live.header("Weir-Fallback")).isNull();
    return assertSame(live, replay(call));
  }

  protected static Response assertSame(Response live, Response replay) {
    assertThat(replay.status()).isEqualTo(200);
    assertThat(replay.body()).isNotEmpty().isEqualTo(live.body());
    assertThat(replay.header("Content-Type")).isEqualTo(live.header("Content-Type"));
    assertThat(replay.header("Content-Encoding")).isEqualTo(live.header("Content-Encoding"));
    assertThat(replay.header("Cache-Control")).isEqualTo("no-store");
    return replay;
  }

  /** A URL under the rule "open" whose response has been kept, and that response. */
  protected Response warm(Call call) {
    Response live = call.send();
    replay(failing(call, "status"));
    return live;
  }
}
