package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import dev.weir.it.http.CachedPages;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Caching what only a servlet can do to its response. */
abstract class CachedOutputSpec extends CachedPages {
  @Override
  protected War war(Deployer deployer) {
    return deployer.bareWar().everyDispatcher().endings().file("/shared/static.txt", "static café");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pairs",
        "print",
        "reset-buffer",
        "second-thoughts",
        "forward",
        "include",
        "dispatch",
        "non-blocking&pad=150000"
      })
  void aReplayIsWhatTheClientGot(String way) {
    assertReplayed(app.get(fresh("shared", "way=" + way)));
  }

  @Test
  void soIsThatOfAStaticFile() {
    assertThat(assertReplayed(app.get("/shared/static.txt?id=0")).header("Last-Modified"))
        .isNotNull();
  }

  @Test
  void aResetTakesHeadersBackToo() {
    Response replay = assertReplayed(app.get(fresh("shared", "way=reset")));

    assertThat(replay.header("X-Taken-Back")).isNull();
    assertThat(replay.header("Last-Modified")).isEqualTo("Fri, 02 Jan 1970 00:00:00 GMT");
  }

  @Test
  void whatIsWrittenAfterAForwardIsNeverReplayed() {
    Call call = app.get(fresh("shared", "way=forward-and-write"));

    assertThat(call.send().body()).doesNotContain("never sent");
    assertThat(call.send().body()).doesNotContain("never sent");
  }

  @Test
  void aRuleThatIsMetInAForwardGoesByTheUrlThatWasAskedFor() {
    String url = fresh("first", "way=forward&to=target");
    assertReplayed(app.get(url));

    assertThat(app.get(url.replace("first", "second")).status()).isEqualTo(429);
  }

  @Test
  void aBodyShorterThanItsLengthIsNotKept() throws IOException {
    Call call = app.get(fresh("shared", "way=short"));
    try (Socket socket = call.open(null)) {
      socket.getInputStream().readAllBytes();
    }

    assertThat(call.status()).isEqualTo(429);
  }

  @Test
  void aPageForASessionIsNotShared() {
    Call opening = app.get(fresh("shared", "way=session"));
    Call within = app.get(fresh("shared", "")).header("Cookie", app.newSession());

    assertThat(opening.statuses(2)).containsExactly(200, 429);
    assertThat(within.statuses(2)).containsExactly(200, 429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "error", "throw"})
  void aFilterThatIsMappedForAsyncDispatchesStandsInForThem(String way) {
    Call call = app.get(fresh("open", ""));

    assertSame(warm(call), failing(call, "dispatched-" + way).send());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPageForACallerWhoIsSignedInBehindWeirIsNotShared(
      boolean runsInitializers, Deployer deployer) throws IOException {
    War war = deployer.bareWar().weirFilter("weir").filter("IdentityFilter").okServlet("/*");
    war.discovering()
        .yaml("{by: query:id, limit: 1/h, fallback: shared-cache, cache-ignore: header:Test-User}");
    App behind = deployer.deploy(runsInitializers ? war : withoutInitializers(war));

    assertThat(behind.get("/?id=1").statuses(2)).containsExactly(200, 200);
    assertThat(behind.get("/?id=2").user("ann").statuses(2)).containsExactly(200, 429);
  }

  /** Has the effect of a Jetty without its annotations module. */
  private static War withoutInitializers(War war) throws IOException {
    Path copy = Files.createTempFile(Path.of("target"), "filter", ".jar");
    try (FileSystem packed = FileSystems.newFileSystem(Path.of("target", "weir-test-app.war"));
        var jars = Files.newDirectoryStream(packed.getPath("/WEB-INF/lib"), "weir-*filter*")) {
      Path jar = jars.iterator().next();
      Files.write(copy, Files.readAllBytes(jar));
      try (FileSystem zip = FileSystems.newFileSystem(copy)) {
        Files.delete(zip.getPath("/META-INF/services/jakarta.servlet.ServletContainerInitializer"));
      }
      return war.file(jar.toString(), Files.readAllBytes(copy));
    } finally {
      Files.delete(copy);
    }
  }

  @Test
  void norWhereNothingShowsWhoTheCallerIsThere(Deployer deployer) {
    War war = deployer.bareWar().weirFilter("weir").filter("IdentityFilter").okServlet("/*");
    App embedded =
        deployer.deploy(
            war.withoutLastFilter().yaml("{by: query:id, limit: 1/h, fallback: shared-cache}"));

    assertThat(embedded.get("/?id=2").user("ann").statuses(2)).containsExactly(200, 429);
    assertThat(embedded.log()).contains("cache-ignore: header:Test-User");
    assertThat(embedded.get("/?id=1").statuses(2)).containsExactly(200, 200);
  }

  @Test
  void aBodyThatBreaksOffInADispatchThatWeirIsNotMappedForIsNotKept(Deployer deployer)
      throws IOException {
    War war = deployer.bareWar().weirFilter("weir").servlet("PageServlet", "*.page");
    App plain = deployer.deploy(war.yaml("{by: query:then, limit: 1/h, fallback: shared-cache}"));
    assertReplayed(plain.get("/a.page?way=dispatch&then=stream"));
    Call call = plain.get("/a.page?way=dispatch&then=broken");
    try (Socket socket = call.open(null)) {
      socket.getInputStream().readAllBytes();
    } catch (SocketException e) {
      // Some servers reset the connection.
    }

    assertThat(call.statuses(10)).containsOnly(429);
  }

  @Test
  void aTimeoutThatTheApplicationAnswersIsNeitherReplacedNorKept() {
    Call call = app.get(fresh("open", ""));
    Response live = warm(call);

    assertThat(failing(call, "handled-timeout").send().body()).isEqualTo("no news");
    assertSame(live, failing(call, "status").send());
  }
}
