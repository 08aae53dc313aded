package dev.weir.it.oneclient;

import static dev.weir.it.oneclient.BadClient.FIRST_BYTE;
import static dev.weir.it.oneclient.BadClient.LARGE;
import static dev.weir.it.oneclient.BadClient.NEARLY_ALL;
import static dev.weir.it.oneclient.Bystander.failing;
import static dev.weir.it.oneclient.Bystander.isKept;
import static dev.weir.it.oneclient.Bystander.isServed;
import static dev.weir.testing.Eventually.until;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import dev.weir.it.redis.Wars;
import dev.weir.redis.testing.RedisServer;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One client does its worst, and 20 others keep 99% of the successes that they have without it.
 * Each test is a script for a {@link Trial}, and checks too that the bad client got as far as it
 * meant to.
 */
@TestInstance(PER_CLASS)
public abstract class OneClientSpec {
  private static final String RULES =
      """
      exempt: /exempt
      cache-size: 1MiB
      rules:
        query:         {match: /query, breaker: on, fallback: "file:/WEB-INF/busy.html"}
        method:        {match: /method, breaker: on, fallback: "file:/WEB-INF/busy.html"}
        hang-ups:      {match: "/download/*, /upload", breaker: on}
        errors:        {match: /errors, by: global, limit: 1000/s, breaker: on}
        probes:        {match: /probes, breaker: on}
        bulkhead:      {match: /bulkhead, by: "json:/to", limit: 1000/s, concurrency: 4}
        json:          {match: /json, by: "json:/to", limit: 1000/s}
        shared-cache:  {match: /shared-cache, limit: 1000/s, fallback: shared-cache}
        cache:         {match: /cache, limit: 1000/s, fallback: cache}
        sale:          {match: /sale, by: global, limit: 5/s paced, fallback: waiting-room}
        thrown:        {match: /thrown, limit: 1000/s, fallback: "file:/WEB-INF/busy.html"}
        banned:        {match: /banned, by: ip + query:id, limit: 1/h, ban: 1h}
        shadow:        {match: /banned, by: header:X-Key, limit: 1/h, mode: shadow}
      """;

  private Trial shop;
  private InetSocketAddress http2;

  @BeforeAll
  void deploy(Deployer deployer) {
    shop =
        trial(deployer, deployer.bareWar().fakeClock().file("/WEB-INF/busy.html", "Busy"), RULES);
    http2 = deployer.server().listenForHttp2();
  }

  private static Trial trial(Deployer deployer, War war, String rules) {
    String yaml = "trusted-proxies: 127.0.0.1\n" + rules;
    return new Trial(deployer.deploy(war.storefront().yaml(yaml)), war.hasFakeClock());
  }

  private static void times(int count, IntConsumer step) {
    IntStream.range(0, count).forEach(step);
  }

  private static List<Integer> statuses(int count, IntFunction<Call> call) {
    return IntStream.range(0, count)
        .mapToObj(call)
        .map(each -> each.sendWithin(Bystander.PATIENCE).status())
        .toList();
  }

  /** The bad client and the bystanders take turns on a route, twice. */
  private void takeTurns(String path, Consumer<BadClient> turn) {
    shop.play(
        () ->
            times(
                2,
                round -> {
                  shop.badClient(turn);
                  shop.bystanders(one -> isServed(one.get(path)));
                }));
  }

  @ParameterizedTest
  @CsvSource({"GET, /query, ?size=%zz", "BREW, /method, ''"})
  void rejectedRequests(String method, String path, String query) {
    int withoutWeir = shop.app().call(method, "/exempt" + query).status();
    assumeTrue(withoutWeir != 200, "Tomcat 10.1 skips a malformed parameter");

    Set<Integer> answers = new HashSet<>();
    takeTurns(path, bad -> answers.addAll(statuses(30, i -> bad.call(method, path + query))));

    assertThat(answers).as("no fallback stands in").containsOnly(withoutWeir);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/download", "/download/async", "/upload"})
  void resets(String path) {
    hangUp(path, OpenCalls::send);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/download", "/upload"})
  void cancelledStreams(String path) {
    hangUp(path, (calls, call) -> calls.sendByHttp2(http2, call));
  }

  @Test
  void cancelledStreamsOfAnAsyncHandler() {
    cancelledStreams("/download/async");
  }

  /** The bad client goes away from requests that are in the application. */
  private void hangUp(String path, BiConsumer<OpenCalls, Call> send) {
    takeTurns(
        path,
        bad -> {
          try (var calls = new OpenCalls(shop.app())) {
            times(
                25,
                i ->
                    send.accept(
                        calls,
                        path.equals("/upload")
                            ? bad.announce(path, 9)
                            : bad.get(path + "?size=500000")));
            calls.awaitArrival();
            until(
                "all are in the application, so its own breaker is closed too",
                () -> calls.handled() == 25);
          }
        });
  }

  @Test
  void realFailures() {
    List<Integer> answers = new ArrayList<>();
    takeTurns("/errors", bad -> answers.addAll(statuses(30, i -> failing(bad.get("/errors")))));

    assertThat(answers).as("the breaker opens for it alone").startsWith(500).endsWith(503);
  }

  @Test
  void stalledProbes() {
    shop.play(
        () -> {
          shop.prepare(one -> failing(one.get("/probes")).send());
          shop.prepare(one -> assertThat(one.get("/probes").status()).isEqualTo(503));
          times(
              2,
              round -> {
                shop.pass(ofSeconds(31));
                shop.badClient(
                    bad -> {
                      OpenCalls calls = stall(5, () -> bad.announce("/probes", 9), FIRST_BYTE);
                      until(
                          "an upload is in the application",
                          () -> round > 0 || calls.handled() > 0);
                    });
                shop.bystanders(one -> isServed(one.get("/probes")));
              });
        });
  }

  private OpenCalls stall(int count, Supplier<Call> upload, byte[] sent) {
    OpenCalls calls = shop.openCalls();
    times(count, i -> calls.send(upload.get(), sent));
    calls.awaitArrival();
    return calls;
  }

  @ParameterizedTest
  @ValueSource(strings = {"/bulkhead", "/json"})
  void largeBodies(String path, Deployer deployer) {
    long before = deployer.server().liveHeap();
    shop.play(
        () -> {
          shop.badClient(
              bad -> assertSomeWait(stall(150, () -> bad.announce(path, LARGE), NEARLY_ALL)));
          shop.bystanders(one -> isServed(one.upload(path)));
          shop.badClient(
              bad ->
                  assertThat(deployer.server().liveHeap() - before)
                      .as("the bytes held, of a heap of 512 MB")
                      .isLessThan(100_000_000));
        });
  }

  /** More than the container has threads. */
  @ParameterizedTest
  @ValueSource(strings = {"/bulkhead", "/json"})
  void stalledUploads(String path) {
    shop.play(
        () -> {
          shop.badClient(
              bad -> assertSomeWait(stall(210, () -> bad.announce(path, 9), FIRST_BYTE)));
          shop.bystanders(one -> isServed(one.upload(path)));
          shop.bystanders(one -> isServed(one.get("/elsewhere")));
        });
  }

  private static void assertSomeWait(OpenCalls uploads) {
    assertThat(uploads.inFlight()).as("the uploads that are waited for").isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, BadClient.MOST_NAMES})
  void madeUpLoginNames(int inOnePost, Deployer deployer) {
    Trial login =
        trial(
            deployer,
            deployer.bareWar(),
            """
            max-keys: 50
            rules:
              login:
                match: POST /login
                by: ip + form:username
                limit: 5/15min
                count: 401
                ban: 15min, 1d
            """);
    List<Integer> answers = new ArrayList<>();
    login.play(
        () -> {
          // Five guesses use a name's limit up, and the sixth brings a ban.
          login.badClient(
              bad ->
                  answers.addAll(statuses(6 * 60 / inOnePost, i -> bad.guess(i / 6, inOnePost))));
          login.bystanders(one -> isServed(one.logIn()));
          login.badClient(
              bad -> assertThat(bad.guess(0, 1).status()).as("still banned").isEqualTo(429));
        });
    assertThat(answers).startsWith(401, 401, 401, 401, 401, 429);
  }

  /**
   * The flood comes through the Java API, as HTTP would take a minute to fill a tenth of the heap.
   * The idle rules make a rule's own part of that smaller than the bystanders need.
   */
  @Test
  void aFloodAtAnotherRule(Deployer deployer) {
    String rules =
        """
        store: memory
        rules:
          flooded: {match: none, limit: 100/month}
          once:    {match: /once, by: query:id, limit: 1/d}
          twice:   {match: /twice, by: query:id, limit: 2/d}
        """
            + IntStream.range(0, 1000)
                .mapToObj("  idle%d: {match: none, limit: 1/s}\n"::formatted)
                .collect(joining());
    Trial table = trial(deployer, deployer.bareWar().fakeClock(), rules);
    BiConsumer<String, Integer> eachIdGets =
        (path, status) ->
            times(
                10,
                i ->
                    table.bystanders(
                        one -> one.get(path + one.name() + "-" + i).status() == status));
    table.play(
        () -> {
          table.badClient(
              bad -> {
                Response allowed = bad.get("/control/acquire-many?rule=flooded&keys=400000").send();
                assertThat(Long.parseLong(allowed.body())).isGreaterThan(10_000);
              });
          eachIdGets.accept("/once?id=", 200);
          List.of(200, 200, 429).forEach(status -> eachIdGets.accept("/twice?id=", status));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"/shared-cache", "/cache"})
  void junkUrls(String path) {
    Function<Bystander, Call> page = one -> one.get(path + "?size=10000&of=" + one.name());
    shop.play(
        () -> {
          shop.prepare(one -> page.apply(one).statuses(2));
          shop.badClient(
              bad ->
                  times(
                      100,
                      i ->
                          assertThat(bad.get(path + "?size=20000&junk=" + i).statuses(3))
                              .containsOnly(200)));
          shop.bystanders(one -> isKept(page.apply(one)));
        });
  }

  @Test
  void junkUrlsOnASmallRedis(Deployer deployer) {
    try (RedisServer redis = RedisServer.start("maxmemory 8mb")) {
      Trial shared =
          trial(
              deployer,
              Wars.on(redis, deployer.bareWar()),
              """
              on-store-failure: deny
              rules:
                pages: {match: /pages, limit: 1000/h, fallback: shared-cache}
              """);
      shared.play(
          () ->
              times(
                  3,
                  round -> {
                    shared.badClient(
                        bad ->
                            statuses(
                                50, i -> bad.get("/pages?size=100000&junk=" + round + "-" + i)));
                    shared.bystanders(one -> isServed(one.get("/pages")));
                  }));

      String errors = redis.ask(jedis -> jedis.info("errorstats"));
      assertThat(errors).doesNotContain("OOM");
      assertThat(redis.calls("hset")).as("pages went to Redis").isPositive();
      shared.app().undeploy();
    }
  }

  /** The bad client may hold 200 turns, which are 40 seconds, and the bystanders need 4 more. */
  @Test
  void retriesWithoutTheTicket() {
    shop.play(
        () -> {
          shop.badClient(
              bad -> assertThat(statuses(500, i -> bad.get("/sale"))).contains(200, 429));
          Map<Bystander, Visit> visits = new HashMap<>();
          shop.prepare(one -> visits.put(one, new Visit(one.get("/sale"))));
          times(
              50,
              second -> {
                shop.badClient(bad -> statuses(2, i -> bad.get("/sale")));
                shop.prepare(one -> visits.get(one).goOn(shop.now()));
                shop.pass(ofSeconds(1));
              });
          shop.bystanders(one -> visits.get(one).goOn(shop.now()));
        });
  }

  @Test
  void retriesWithoutTheTicketOnRedis(Deployer deployer) {
    try (RedisServer redis = RedisServer.start()) {
      Trial shared =
          trial(
              deployer,
              Wars.on(redis, deployer.bareWar()),
              "rules.sale: {match: /sale, by: global, limit: 1/s paced, fallback: 'waiting-room:2h'}");
      shared.play(
          () -> {
            shared.badClient(bad -> assertThat(statuses(500, i -> bad.get("/sale"))).contains(429));
            // Redis keeps its own time, so the wait that is told counts: 200 turns, and 20 of each
            // run.
            shared.bystanders(
                one -> {
                  Response answer = one.get("/sale").send();
                  return answer.status() == 200
                      || (answer.header("Weir-Ticket") != null && answer.retryAfter() <= 250);
                });
          });
      shared.app().undeploy();
    }
  }

  @Test
  void callsThatAreWorthALogLine() {
    takeTurns(
        "/thrown",
        bad -> {
          assertThat(statuses(20, i -> bad.get("/thrown").header("Pragma", "throw")))
              .containsOnly(503);
          assertThat(statuses(40, i -> bad.get("/banned?id=" + i / 2))).contains(429);
        });
    assertThat(Trial.logRecords(shop.app().log())).as("Weir's records are recognised").isNotEmpty();
  }
}
