package dev.weir.redis;

import static dev.weir.redis.Nodes.admitted;
import static dev.weir.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Limiter;
import dev.weir.redis.testing.Access;
import dev.weir.redis.testing.Certificate;
import dev.weir.redis.testing.RedisCluster;
import dev.weir.redis.testing.RedisSentinel;
import dev.weir.redis.testing.RedisServer;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Each topology with TLS, and a user who has just the rights that the manual gives. */
class SecurityTest {
  private static final String USER = "limiter7";
  private static final String PASSWORD = "hunter2";
  private static final String LOGIN = USER + ":" + PASSWORD + "@";
  private static final String SENTINEL_LOGIN =
      "&sentinel-user=" + USER + "&sentinel-password=" + PASSWORD;

  @AutoClose private static RedisServer single;
  @AutoClose private static RedisSentinel sentinel;
  @AutoClose private static RedisCluster cluster;
  private static String ca;
  private static String otherCa;

  @AutoClose private final Nodes nodes = new Nodes("shop");
  private final String client = UUID.randomUUID().toString();

  enum Kind {
    SINGLE,
    SENTINEL,
    CLUSTER;

    String url() {
      return switch (this) {
        case SINGLE -> "rediss://" + LOGIN + single.address() + ca;
        case SENTINEL ->
            "rediss-sentinel://"
                + LOGIN
                + sentinel.server().address()
                + "/main"
                + ca
                + SENTINEL_LOGIN;
        case CLUSTER -> cluster.url().replace("redis-cluster://", "rediss-cluster://" + LOGIN) + ca;
      };
    }

    List<RedisServer> servers() {
      return this == CLUSTER ? cluster.nodes() : List.of(single);
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder, @TempDir Path otherFolder) throws Exception {
    var certificate = new Certificate(folder);
    Access access = Access.secured(certificate);
    single = RedisServer.start(access);
    sentinel = new RedisSentinel(access, single);
    cluster = new RedisCluster(access);
    ca = option(certificate);
    otherCa = option(new Certificate(otherFolder));
  }

  private static String option(Certificate certificate) {
    return "?ca=" + URLEncoder.encode(certificate.file().toString(), UTF_8).replace("+", "%20");
  }

  @BeforeEach
  void grantWhatTheManualSays() throws IOException {
    List<String> commands =
        Files.readAllLines(Path.of("..", "docs", "redis.md")).stream()
            .filter(line -> line.startsWith("ACL SETUSER weir "))
            .map(line -> line.replace("ACL SETUSER weir ", "").replace("PASSWORD", PASSWORD))
            .toList();
    assertThat(commands).as("for every server, a Cluster's, and a sentinel").hasSize(3);
    grant(List.of(single), "reset " + commands.get(0));
    grant(cluster.nodes(), "reset " + commands.get(0) + " " + commands.get(1));
    grant(List.of(sentinel.server()), "reset " + commands.get(2));
  }

  private static void grant(List<RedisServer> servers, String rules) {
    servers.forEach(server -> server.run(jedis -> jedis.aclSetUser(USER, rules.split(" ", -1))));
  }

  @AfterEach
  void theLogHasNoSecretHostOrUser() {
    assertThat(nodes.log().toString() + nodes.shelfLog())
        .doesNotContain(PASSWORD, USER, RedisServer.HOST, "localhost", ".pem");
  }

  @ParameterizedTest
  @EnumSource
  void twoNodesShareALimitAndLeaveNoConnection(Kind kind) {
    kind.servers().forEach(server -> server.run(Jedis::scriptFlush));
    Limiter first = nodes.start(kind.url(), "5/h, 1/h burst 9, 99/month");
    Limiter second = nodes.start(kind.url(), "5/h, 1/h burst 9, 99/month");

    for (int i = 0; i < 12; i++) {
      assertThat(admitted(first, client + i, 3)).isEqualTo(3);
      assertThat(admitted(second, client + i, 3)).isEqualTo(2);
    }

    useAShelf(nodes.store(kind.url()).shelves(), nodes.store(kind.url()).shelves());

    assertThat(nodes.log()).isEmpty();
    List<RedisServer> all = new ArrayList<>(kind.servers());
    all.add(sentinel.server());
    assertThat(all).anyMatch(SecurityTest::hasOurConnection);
    nodes.close();
    until("no connection is left", () -> all.stream().noneMatch(SecurityTest::hasOurConnection));
  }

  /** Takes every command that a shelf needs. */
  private void useAShelf(Shelves writer, Shelves reader) {
    var shelf = new Shelf(client, 1, 8 << 20);
    writer.put(shelf, "a", new byte[1], Duration.ofHours(1));
    writer.addUsers(shelf, "a", List.of("ann"));
    writer.put(shelf, "b", new byte[1 << 20], null);
    assertThat(reader.get(shelf, "b")).hasSize(1 << 20);
    assertThat(reader.all(shelf)).containsOnlyKeys("b");
    writer.remove(shelf, "b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hget", "hgetall", "hset", "hdel", "hlen", "zadd", "zrem", "zrange", "zcard", "pexpire",
        "persist", "unlink"
      })
  void aRightThatOnlyShelvesNeedIsNamedAndItsLackIsNoOutage(String command) {
    grant(List.of(single), "-" + command);
    Store store = nodes.store(Kind.SINGLE.url());

    assertThatThrownBy(() -> useAShelf(store.shelves(), store.shelves()))
        .isInstanceOf(StoreException.class);

    assertThat(nodes.shelfLog()).singleElement().asString().endsWith("+" + command + ".");
    assertThat(store.isDown()).isFalse();
    grant(List.of(single), "+" + command);
    useAShelf(store.shelves(), store.shelves());
  }

  private static boolean hasOurConnection(RedisServer server) {
    return server.ask(Jedis::clientList).contains("user=" + USER);
  }

  @ParameterizedTest
  @EnumSource
  void aWrongOrMissingPasswordIsNamed(Kind kind) {
    assertNamed(
        kind.url().replace(LOGIN, USER + ":not-" + PASSWORD + "@"),
        "Redis says that the user or the password is wrong");
    assertNamed(kind.url().replace(LOGIN, ""), "Redis wants a password, and the URL has none");
  }

  @Test
  void aWrongOrMissingSentinelPasswordIsNamed() {
    assertNamed(Kind.SENTINEL.url() + "x", "Sentinel says that the user or the password is wrong");
    assertNamed(Kind.SENTINEL.url().replace(SENTINEL_LOGIN, ""), "has no sentinel-password");
  }

  @Test
  void aUserWithoutAPasswordStillLogsIn() {
    grant(List.of(single), "nopass");

    nodes.start(Kind.SINGLE.url().replace(PASSWORD, ""), "5/h");

    assertThat(nodes.log()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "SINGLE, -evalsha, +evalsha",
    "SINGLE, -eval, +eval",
    "SINGLE, -time, +time",
    "SINGLE, -mget, +mget",
    "SINGLE, -set, +set",
    "SINGLE, resetkeys, ~weir:NAMESPACE:*",
    "CLUSTER, -cluster|slots, +cluster|slots"
  })
  void aMissingRightIsNamedAndPickedUpOnceGranted(Kind kind, String rule, String right)
      throws IOException {
    kind.servers().forEach(server -> server.run(Jedis::scriptFlush));
    grant(kind.servers(), rule);

    assertNamed(kind.url(), "lacks an ACL right in Redis");
    assertThat(nodes.log().get(0).split("[ ,.]+")).contains(right);

    grant(kind.servers(), right.replace("NAMESPACE", "shop"));
    nodes.assertOneOutage();
  }

  @Test
  void aMissingRightOnASentinelIsNamed() {
    grant(List.of(sentinel.server()), "-@all");

    assertNamed(Kind.SENTINEL.url(), "in Sentinel: +sentinel|get-master-addr-by-name");
  }

  @Test
  void aDatabaseNeedsSelect() {
    String url = Kind.SINGLE.url().replace("?", "/3?");
    assertNamed(url, "+select");

    grant(List.of(single), "+select");

    nodes.assertOneOutage();
    nodes.start(url, "5/h").tryAcquire(client);
    assertThat(single.<String>ask(jedis -> jedis.info("keyspace"))).contains("db3:");
  }

  @Test
  void aMovingSlotNeedsAsking() {
    Limiter api = nodes.start(Kind.CLUSTER.url(), "5/h");
    String moving = Slots.clientOn(0, client);
    Runnable finish =
        cluster.beginMove(Slots.of(moving), cluster.nodes().get(0), cluster.nodes().get(1));
    assertThat(admitted(api, moving, 2)).isEqualTo(2);
    assertThat(nodes.log()).isEmpty();

    grant(cluster.nodes(), "-asking");
    api.tryAcquire(moving);
    finish.run();

    assertThat(nodes.log().get(0)).contains("+asking");
  }

  @ParameterizedTest
  @EnumSource
  void anUntrustedCertificateAndAWrongHostNameAreRefused(Kind kind) {
    assertNamed(kind.url().replace(ca, otherCa), "TLS with");
    assertNamed(kind.url().replace(ca + "&", "?").replace(ca, ""), "TLS with");
    assertNamed(kind.url().replace(RedisServer.HOST, "localhost"), "TLS with");
  }

  @Test
  void closingEndsATlsCallThatHangs() {
    Limiter api = nodes.start(Kind.SINGLE.url(), "5/h");
    single.freeze();
    try {
      var caller = new Thread(() -> api.tryAcquire(client));
      caller.start();
      until("it waits", () -> caller.getState() == Thread.State.TIMED_WAITING);

      nodes.close();

      until("the caller is back", () -> !caller.isAlive());
    } finally {
      single.thaw();
    }
  }

  /** The node starts all the same, counts by itself, and says why. */
  private void assertNamed(String url, String cause) {
    int before = nodes.log().size();
    assertThat(admitted(nodes.start(url, "3/h"), client, 5)).isEqualTo(3);
    assertThat(nodes.log()).hasSize(before + 1).last().asString().contains(cause);
  }
}
