package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.it.harness.Call;
import dev.weir.it.harness.Held;
import dev.weir.it.harness.Response;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the caches keep, for whom, and when they and a file stand in. */
public abstract class CacheSpec extends CachedPages {
  @ParameterizedTest
  @ValueSource(strings = {"text", "latin", "bytes", "stream", "async", "text&pad=100000"})
  void aReplayHasTheSameBytesTypeAndCharset(String way) {
    assertReplayed(app.get(fresh("own", "way=" + way)));
  }

  @Test
  void aReplayHasThePagesHeadersAndThisRequestsOwn() {
    Call call = app.get(fresh("shared", "header=ETag:W/1&header=X-Total:7&header=Age:99"));
    Response live = call.send();
    Response replay = assertSame(live, replay(call.header("X-Other", "caller")));

    assertThat(replay.header("Weir-Fallback")).isEqualTo("shared-cache");
    assertThat(replay.header("Cache-Status")).isEqualTo("weir;hit");
    assertThat(Integer.parseInt(replay.header("Age"))).isGreaterThanOrEqualTo(99);
    assertThat(replay.retryAfter()).isPositive();
    assertThat(replay.remaining()).isZero();
    assertThat(replay.header("ETag")).isEqualTo("W/1");
    assertThat(replay.header("X-Total")).isEqualTo("7");
    assertThat(replay.header("X-Stamp")).isNotNull().isNotEqualTo(live.header("X-Stamp"));
    assertThat(replay.list("X-Filtered")).hasSameSizeAs(live.list("X-Filtered"));
  }

  @Test
  void theApplicationsOwnTagAndLengthAreUntouched() {
    Response live = app.get(fresh("own", "way=bytes&header=ETag:W/2")).send();

    assertThat(live.header("ETag")).isEqualTo("W/2");
    assertThat(live.header("Content-Length")).isIn(null, "" + (live.body().length() + 1));
  }

  @Test
  void nobodyGetsAnotherCallersPage() {
    Call anyone = app.get(fresh("own", ""));
    Call ann = anyone.user("ann");
    assertReplayed(ann);

    assertThat(anyone.status()).isEqualTo(429);
    assertThat(anyone.user("bob").status()).isEqualTo(429);
    assertThat(ann.header("Cookie", "a=b").status()).isEqualTo(429);
    assertThat(ann.header("X-Api-Key", "k").status()).isEqualTo(429);
    assertThat(ann.sendFrom("127.0.0.2").status()).isEqualTo(429);
    assertThat(ann.header("X-Request-Id", "7").status()).isEqualTo(200);
  }

  @Test
  void aSignedInCallersPageIsSharedOnlyIfItIsPublic() {
    Call personal = app.get(fresh("shared", ""));
    Call authorized = app.get(fresh("shared", ""));
    Call open = app.get(fresh("own", "header=Cache-Control:public"));

    assertThat(personal.user("ann").statuses(2)).containsExactly(200, 429);
    assertThat(authorized.header("Authorization", "Bearer a").statuses(2))
        .containsExactly(200, 429);
    assertSame(open.user("ann").send(), replay(open.user("bob")));
    assertThat(personal.status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Api-Key", "Cookie", "X-Forwarded-User"})
  void soIsThatOfACallerWhomOnlyAHeaderNames(String header) {
    Call refused = app.get(fresh("shared", ""));
    Call failed = app.get(fresh("open", ""));
    Call varying = app.get(fresh("shared", "header=Vary:" + header));

    assertThat(refused.header(header, "id=ann").statuses(2)).containsExactly(200, 429);
    assertThat(failed.header(header, "id=ann").status()).isEqualTo(200);
    assertThat(failing(failed.header(header, "id=bob"), "status").send().body()).isEqualTo("busy");
    assertReplayed(varying.header(header, "id=ann"));
    assertThat(varying.header(header, "id=bob").status()).isEqualTo(429);
  }

  @Test
  void aBrowserBehindACdnFillsTheCacheDespiteWhatIsIgnored() {
    Call call = app.get(fresh("ignoring", ""));
    Response live =
        call.header("User-Agent", "Mozilla/5.0 (X11; Linux x86_64)")
            .header("Sec-Fetch-Site", "cross-site")
            .header("Referer", "https://search.example/")
            .header("CF-Connecting-IP", "203.0.113.7")
            .header("Cookie", "_ga=1; _ga_X=2")
            .header("X-App-Version", "3")
            .send();

    assertSame(live, replay(call));
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "missing-error", "private"})
  void aPageThatIsGoneOrNoLongerForAllDoesNotComeBack(String way) {
    Call call = app.get(fresh("open", ""));
    for (int i = 0; i < 15; i++) { // more often than it is copied
      call.send();
    }
    replay(failing(call, "status"));

    assertThat(failing(call.header("X-Api-Key", "wrong"), way).status()).isLessThan(500);
    replay(failing(call, "status"));
    assertThat(failing(call, way).status()).isLessThan(500);

    assertThat(failing(call, "status").send().body()).isEqualTo("busy");
  }

  @Test
  void aPageThatMustBeRevalidatedIsReplayedOnlyWhileItIsFresh() {
    String control = "header=Cache-Control:max-age=600,must-revalidate";
    assertReplayed(app.get(fresh("shared", control)));

    assertThat(app.get(fresh("shared", control + "&header=Age:600")).statuses(2))
        .containsExactly(200, 429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Cache-Control:no-store", "Cache-Control:private", "Set-Cookie:a=b"})
  void whatAFilterInFrontSaysLastIsHeeded(String header) {
    Call call = app.get(fresh("shared", "last=" + header));

    Response live = call.send();

    assumeTrue(live.header(header.split(":", 2)[0]) != null, "the header came too late to be sent");
    assertThat(call.statuses(5)).containsOnly(429);
  }

  @Test
  void aPageThatOverridesAFiltersPublicIsNotPublic() {
    Call call = app.get(fresh("own", "default=public&header=Cache-Control:no-cache"));
    assertReplayed(call.user("ann"));

    assertThat(call.user("bob").status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "header=Cache-Control:no-cache,no-store,max-age=0",
        "header=Cache-Control:private",
        "header=Set-Cookie:a=b",
        "header=Vary:*"
      })
  void whatMustNotBeSharedIsNotKept(String query) {
    assertThat(app.get(fresh("silent", query)).statuses(3)).containsExactly(200, 429, 429);
    assertThat(app.log()).containsOnlyOnce("\"silent\" has cached nothing so far");
  }

  @Test
  void aBodyThatIsTooLargePassesAndIsNotKept() {
    Call call = app.get(fresh("shared", "pad=300000"));

    assertThat(call.send().body()).endsWith(".".repeat(300_000));
    assertThat(call.status()).isEqualTo(429);
  }

  @Test
  void aBodyThatBreaksOffIsNotKept() throws IOException {
    Call call = app.get(fresh("shared", "way=broken&pad=100000"));
    try (Socket socket = call.open(null)) {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException e) {
      // Some servers reset the connection.
    }

    assertThat(call.statuses(3)).containsOnly(429);
  }

  @Test
  void aHeadIsAnsweredAndNeverKept() {
    String cold = fresh("shared", "");
    String warm = fresh("shared", "");
    assertThat(app.call("HEAD", cold).status()).isEqualTo(200);
    Response replay = assertReplayed(app.get(warm));
    Response head = app.call("HEAD", warm).send();

    assertThat(app.get(cold).status()).isEqualTo(429);
    assertThat(head.status()).isEqualTo(200);
    assertThat(head.body()).isEmpty();
    assertThat(head.header("Content-Type")).isEqualTo(replay.header("Content-Type"));
  }

  @Test
  void aRangeOrAConditionGetsTheWholePage() {
    Call call = app.get(fresh("own", "header=ETag:W/3"));
    Response replay = assertReplayed(call);

    assertSame(replay, call.header("Range", "bytes=0-1").send());
    assertSame(replay, call.header("If-None-Match", "W/3").send());
  }

  @Test
  void whatWasCompressedBehindWeirIsOnlyForThoseWhoAcceptIt() {
    Call call = app.get(fresh("shared", "way=bytes&gzip=behind"));

    Response replay = assertReplayed(call.header("Accept-Encoding", "gzip"));

    assertThat(replay.header("Content-Encoding")).isEqualTo("gzip");
    assertThat(call.status()).isEqualTo(429);
  }

  @Test
  void whatIsCompressedInFrontIsKeptPlain() {
    Call call = app.get(fresh("shared", "way=bytes&gzip=front"));

    Response replay = assertReplayed(call.header("Accept-Encoding", "gzip"));

    assumeTrue(replay.header("Content-Encoding") != null, "only a container runs servlet filters");
    assertThat(call.send().header("Content-Encoding")).isNull();
    assertThat(call.send().body()).startsWith("café");
  }

  @Test
  void aForwardedHostIsAnotherUrl() {
    Call call = app.get(fresh("shared", ""));
    assertReplayed(call.header("X-Forwarded-Host", "elsewhere.example"));

    assertThat(call.status()).isEqualTo(429);
    assertThat(call.host("elsewhere.example").status()).isEqualTo(429);
  }

  @Test
  void onlyASuccessfulWriteDropsThePage() {
    String url = fresh("shared", "");
    assertReplayed(app.get(url));

    assertThat(failing(app.post(url), "status").status()).isEqualTo(409);
    assertThat(app.get(url).status()).isEqualTo(200);
    assertThat(app.post(url).status()).isEqualTo(204);
    assertThat(app.get(url).status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void aPageIsDroppedBeforeTheClientHasTheAnswerThatDropsIt(String method) throws IOException {
    String url = fresh("open", "");
    warm(app.get(url));

    Held dropping = new Held(app, failing(app.call(method, url), "held")).answering();
    String meanwhile = failing(app.get(url), "status").send().body();
    dropping.drain();

    assertThat(meanwhile).isEqualTo("busy");
  }

  private void assertStandsIn(String query, String way) {
    Call call = app.get(fresh("open", query));
    Response live = warm(call);

    Response replay = assertSame(live, failing(call, way).send());
    Response file = failing(app.get(fresh("open", query)), way).send();

    assertThat(replay.header("Weir-Fallback")).isEqualTo("shared-cache");
    assertThat(replay.header("Cache-Status")).startsWith("weir;fwd=stale;fwd-status=50");
    assertThat(replay.header("ETag")).isNull();
    assertThat(replay.remaining()).isPositive();
    assertThat(file.status()).isEqualTo(503);
    assertThat(file.body()).isEqualTo("busy");
    assertThat(file.header("Weir-Fallback")).isEqualTo("file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "body", "error"})
  void aCacheOrAFileStandsInForAFailure(String way) {
    assertStandsIn("", way);
  }

  @ParameterizedTest
  @ValueSource(strings = {"async", "async-throw", "timeout"})
  void andForAnAsyncOne(String way) {
    assertStandsIn("way=async", way);
  }

  @Test
  void andForABodyThatFailsBeforeAnyOfItIsSent() {
    assertStandsIn("", "half");
  }

  @Test
  void anExceptionIsStillLoggedButNotForEachRequest() {
    assertStandsIn("", "throw");
    until("it is logged", () -> app.log().contains(FAILURE));
    int before = app.log().length();

    for (int i = 0; i < 5; i++) {
      assertStandsIn("", "throw");
    }

    assertThat(
            app.log()
                .substring(before)
                .lines()
                .filter(line -> line.contains("answered in its place")))
        .hasSizeLessThan(2);
  }

  @Test
  void anyOtherAnswerIsTheApplicationsOwn() {
    Call call = app.get(fresh("open", ""));
    warm(call);

    assertThat(failing(call, "missing").status()).isEqualTo(404);
    assertThat(failing(app.get(fresh("own", "")), "status").status()).isEqualTo(502);
  }

  @Test
  void theBreakerSeesTheFailuresThatAreHidden() {
    Call call = app.get(fresh("breaks", ""));
    Response live = call.send();
    replay(failing(call, "throw"));

    until(
        "the breaker opens",
        () -> "weir;hit".equals(failing(call, "throw").send().header("Cache-Status")));
    assertSame(live, call.send());
  }
}
