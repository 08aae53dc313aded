package dev.weir.engine;

import static dev.weir.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import dev.weir.concurrency.BodyBudget;
import dev.weir.concurrency.BodyBudget.Claim;
import dev.weir.control.RuleStatus;
import dev.weir.http.Refusal.Cause;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.wait.Waiters;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The memory and the threads that bodies take, and what happens where there are no more. */
@Timeout(120)
class UploadsTest {
  private static final String BODY = "{\"u\":\"ann\"}";
  private static final String OTHER = "198.51.100.1";

  private final CompletableFuture<Void> bodiesCome = new CompletableFuture<>();
  private final AtomicInteger beingRead = new AtomicInteger();
  private Site site;

  private void deploy(String... more) {
    site =
        new Site(
            Stream.concat(Stream.of("limit: 999/h", "by: json:/u"), Stream.of(more))
                .toArray(String[]::new));
  }

  @AfterEach
  void wakeAll() {
    bodiesCome.complete(null);
    site.weir.close();
  }

  private static FakeRequest post() {
    return new FakeRequest("POST /").json(BODY);
  }

  private static FakeRequest withoutLength(String body) {
    return new FakeRequest("POST /").body(new ByteArrayInputStream(body.getBytes(UTF_8)));
  }

  private FakeRequest stalled() {
    FakeRequest request = post().overHttp1();
    return request.body(
        new FilterInputStream(request.body()) {
          @Override
          public int available() {
            return 0;
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            beingRead.incrementAndGet();
            bodiesCome.join();
            return in.read(into, offset, length);
          }
        });
  }

  /** Returns once the request waits or has been answered. */
  private FutureTask<Answer> start(FakeRequest request) {
    var task = new FutureTask<>(() -> site.serve(request, Site.Page.ok("")));
    var thread = new Thread(task);
    thread.start();
    while (!task.isDone() && !isWaiting(thread)) {
      LockSupport.parkNanos(100_000); // Hundreds are started, so the usual pause would add up.
    }
    return task;
  }

  private static boolean isWaiting(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker instanceof Waiters || blocker instanceof ForkJoinPool.ManagedBlocker;
  }

  private List<FutureTask<Answer>> stall(int count) {
    return Stream.generate(() -> start(stalled())).limit(count).toList();
  }

  private static long answered(List<FutureTask<Answer>> all) {
    return all.stream().filter(FutureTask::isDone).count();
  }

  private RuleStatus status() {
    return site.weir.control().rules().get(0);
  }

  private BodyBudget budget() {
    return ((HttpExchange) site.send(post().from(OTHER)).exchange()).services.bodies;
  }

  /** Has other clients take the memory for bodies, but for so many bytes. */
  private BodyBudget leaveOnly(long bytes) {
    BodyBudget budget = budget();
    Claim spare = budget.buffer("spare");
    spare.trySet(bytes);
    takeAll(budget);
    spare.close();
    return budget;
  }

  private static List<Claim> takeAll(BodyBudget budget) {
    List<Claim> claims = new ArrayList<>();
    for (long amount = 1L << 50; amount > 0; amount /= 2) {
      Claim claim = budget.buffer(UUID.randomUUID().toString());
      claim.trySet(amount);
      claims.add(claim);
    }
    return claims;
  }

  private static long free(BodyBudget budget) {
    List<Claim> claims = takeAll(budget);
    long free = claims.stream().mapToLong(Claim::amount).sum();
    claims.forEach(Claim::close);
    return free;
  }

  private Answer afterTheWait(FakeRequest request) throws Exception {
    FutureTask<Answer> task = start(request);
    site.clock.advance(Duration.ofSeconds(1));
    return task.get();
  }

  @Test
  void oneClientHoldsItsShareOfThreadsAndThenIsRefusedAtOnce() throws Exception {
    deploy();
    List<FutureTask<Answer>> all = stall(120);
    assertThat(beingRead).hasValue(48);
    assertThat(answered(all)).isEqualTo(120 - 108);

    site.clock.advance(Duration.ofSeconds(1));
    until("the waits are over", () -> answered(all) == 120 - 48);
    Answer refusal = site.send(stalled());

    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.headers()).containsEntry("Retry-After", "1");
    assertThat(refusal.body()).contains("too many uploads");
    assertThat(status().refusals(Cause.UPLOADS)).isEqualTo(120 - 48 + 1);
    assertThat(site.status(post().from(OTHER))).isEqualTo(200);
    assertThat(site.status(post().with("User", "bob"))).isEqualTo(200);
    assertThat(site.status(post().overHttp1())).as("a body that has arrived").isEqualTo(200);

    bodiesCome.complete(null);
    assertThat(all.get(47).get().status()).isEqualTo(200);
    until("all have ended", () -> answered(all) == 120);
    assertThat(site.status(post())).isEqualTo(200);
  }

  @Test
  void aHundredPromptPostsOfOneAddressTakeTurnsAtASmallBulkhead() throws Exception {
    deploy("concurrency: 4", "wait: 10s", "max-waiting: 100");
    List<FutureTask<Answer>> all = stall(100);
    assertThat(beingRead).hasValue(3);

    bodiesCome.complete(null);

    for (FutureTask<Answer> each : all) {
      assertThat(each.get().status()).isEqualTo(200);
    }
  }

  @Test
  void aBulkheadBoundsTheUploadsOfAllClientsWhoWaitAsLongAsItsRuleSays() throws Exception {
    deploy("concurrency: 4", "wait: 10s");
    List<FutureTask<Answer>> all = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      all.add(start(stalled().from("203.0.113." + i)));
      site.clock.advance(Duration.ofSeconds(5));
    }

    assertThat(beingRead).hasValue(4);
    assertThat(all.get(4).get().status()).isEqualTo(503);
    bodiesCome.complete(null);
    assertThat(all.get(5).get().status()).isEqualTo(200);
  }

  @Test
  void aStalledUploadHoldsNoSlotOfAnotherRuleAndTakesItAgain() throws Exception {
    deploy("rules.all.match: /*", "rules.all.concurrency: 1");
    FutureTask<Answer> first = start(stalled());
    assertThat(afterTheWait(stalled()).status()).as("that bulkhead bounds uploads").isEqualTo(503);

    Answer running = site.send(post().from(OTHER));
    assertThat(running.status()).isEqualTo(200);
    bodiesCome.complete(null);

    assertThat(first.get().body()).contains("too busy");
  }

  @Test
  void aBodyIsCountedUntilItsRequestEndsHoweverItEnds() {
    deploy("except: json:/u=bob");
    BodyBudget budget = budget();
    long all = free(budget);
    String padding = " ".repeat(100_000);

    for (FakeRequest request :
        List.of(
            new FakeRequest("POST /").json(padding + BODY),
            withoutLength(padding + BODY),
            withoutLength(padding + BODY).with("Content-Length", "3"),
            withoutLength(padding + "{\"u\":\"bob\"}"),
            withoutLength(padding + "[".repeat(111)))) {
      Answer answer = site.send(request);
      assertThat(all - free(budget)).isBetween(200_000L, 201_000L);
      answer.end();
      assertThat(free(budget)).isEqualTo(all);
    }
  }

  @Test
  void allComesBackWhenAStreamThrows() {
    deploy("concurrency: 1");
    BodyBudget budget = budget();
    long all = free(budget);
    var throwing =
        new FilterInputStream(InputStream.nullInputStream()) {
          @Override
          public int read(byte[] into, int offset, int length) {
            throw new IllegalStateException();
          }
        };

    for (int i = 0; i < 2; i++) {
      FakeRequest request = withoutLength(" ".repeat(20_000));
      request.body(new SequenceInputStream(request.body(), throwing));
      assertThatIllegalStateException().isThrownBy(() -> site.send(request));
    }
    assertThat(free(budget)).isEqualTo(all);
  }

  @Test
  void aBodyThatOutgrowsItsRoomIsRefusedAndCostsNoPermit() throws Exception {
    deploy("rules.all.match: /*", "rules.all.limit: 2/h");
    BodyBudget budget = leaveOnly(100_000);

    for (int i = 0; i < 2; i++) {
      assertThat(afterTheWait(withoutLength(" ".repeat(20_000) + BODY)).status()).isEqualTo(503);
    }
    assertThat(free(budget)).isEqualTo(100_000);
    assertThat(site.status(withoutLength(BODY))).isEqualTo(200);
  }

  @Test
  void aShadowRuleWithoutRoomReadsNothingOrLeavesTheBodyWhole() {
    deploy("mode: shadow");
    leaveOnly(100_000);
    String large = " ".repeat(60_000) + BODY;
    FakeRequest declared = new FakeRequest("POST /").json(large);
    InputStream unread = declared.body();
    FakeRequest begun = withoutLength(large);

    assertThat(site.status(declared)).isEqualTo(200);
    assertThat(site.status(begun)).isEqualTo(200);

    assertThat(unread).hasContent(large);
    assertThat(begun.body()).hasContent(large);
    assertThat(status().wouldRefuse()).isEqualTo(2);
  }

  @Test
  void lackOfRoomEscapesNoMatchAndEarnsNoExemption() throws Exception {
    deploy("match: json:/u=bob", "exempt: json:/u=ann");
    leaveOnly(0);

    assertThat(afterTheWait(post()).status()).isEqualTo(503);
  }

  @Test
  void anAnswerThatHasBeenGivenIsCountedUnderTheAddress() {
    site = new Site("limit: 1/h", "by: json:/u");
    leaveOnly(0);
    var handler = site.weir.handler(FrontEnd.named("front"));

    assertThat(handler.begin(post(), Phase.ANSWERED, Endpoint.PLAIN).reply()).isNull();
    assertThat(handler.begin(post(), Phase.ANSWERED, Endpoint.PLAIN).reply().status())
        .isEqualTo(429);
  }

  @Test
  void aLargeFormThatWeirParsesForTheApplicationIsCountedToo() {
    deploy("mode: shadow");
    BodyBudget budget = budget();
    long all = free(budget);
    FakeRequest request = withoutLength("u=" + "x".repeat(1_500_000));
    Answer answer = site.send(request);

    var body = (BufferedBody) request.attribute(BufferedBody.ATTRIBUTE);
    assertThat(FormParser.parameters(body, "application/x-www-form-urlencoded", UTF_8))
        .containsKey("u");
    assertThat(all - free(budget)).isGreaterThan(6_000_000);
    answer.end();
    assertThat(free(budget)).isEqualTo(all);
  }

  @Test
  void aLargeSearchWaitsForTheMemoryOfOthers() throws Exception {
    deploy();
    BodyBudget budget = budget();
    Claim half = budget.search("a");
    half.trySet(budget.toSearch(Integer.MAX_VALUE * 1024L));
    budget.search("b").trySet(half.amount());

    FutureTask<Answer> large = start(withoutLength(" ".repeat(10_000) + BODY));
    assertThat(site.status(post())).isEqualTo(200);
    assertThat(large.isDone()).isFalse();
    half.close();

    assertThat(large.get().status()).isEqualTo(200);
    assertThat(budget.search("a").trySet(budget.toSearch(Integer.MAX_VALUE * 1024L))).isTrue();
  }
}
