package dev.weir.redis;

import static dev.weir.testing.Requests.passing;
import static dev.weir.testing.Requests.refused;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What one node replays after another has been told that the page is gone. */
class CacheWithdrawalsTest {
  private static final Page GONE = new Page(404, "", List.of());

  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final String namespace = UUID.randomUUID().toString();
  private final List<Site> nodes = new ArrayList<>();

  @AfterEach
  void close() {
    nodes.forEach(node -> node.weir.close());
  }

  private Site node(int second) {
    var node =
        new Site(
            new RedisStoreProvider(),
            Weir.builder().store(REDIS.url()),
            Requests.settings(
                "namespace: " + namespace, "store-timeout: 20s", "fallback: cache, shared-cache"));
    node.clock.advance(ofSeconds(second));
    nodes.add(node);
    return node;
  }

  /** Closing a node waits for all that it has to send. */
  private void elsewhere(int second, FakeRequest request, Page page) {
    Site node = node(second);
    node.serve(request, page);
    node.weir.close();
  }

  @Test
  void itIsDroppedInTheStoreAndInTheMemoryOfOthersUntilItIsBack() {
    elsewhere(0, passing("/a"), Page.ok("page"));
    Site reader = node(0);
    assertThat(reader.status(refused("/a"))).isEqualTo(200);

    elsewhere(1, passing("/a"), GONE);
    reader.clock.advance(ofSeconds(2));
    assertThat(reader.status(refused("/a"))).isEqualTo(429);
    assertThat(node(2).status(refused("/a"))).isEqualTo(429);

    elsewhere(3, passing("/a"), Page.ok("back"));
    reader.clock.advance(ofSeconds(2));
    assertThat(reader.send(refused("/a")).body()).isEqualTo("back");
  }

  @Test
  void otherVariantsStay() {
    Site reader = node(0);
    for (String language : List.of("de", "fr")) {
      elsewhere(0, passing("/a").with("Lang", language), Page.ok(language, "Vary: Lang"));
    }
    assertThat(reader.status(refused("/a").with("Lang", "de"))).isEqualTo(200);

    elsewhere(1, passing("/a").with("Lang", "de"), GONE);
    reader.clock.advance(ofSeconds(2));

    for (Site node : List.of(reader, node(2))) {
      assertThat(node.status(refused("/a").with("Lang", "de"))).isEqualTo(429);
      assertThat(node.status(refused("/a").with("Lang", "fr"))).isEqualTo(200);
    }
  }

  @Test
  void aCallersOwnPageGoesOnlyForAnAnswerToThatCaller() {
    Site reader = node(0);
    for (String user : List.of("ann", "bob")) {
      reader.serve(passing("/a").with("User", user), Page.ok(user));
    }

    elsewhere(1, passing("/a").with("User", "ann"), new Page(403, "", List.of()));
    elsewhere(1, passing("/a"), new Page(401, "", List.of()));
    reader.clock.advance(ofSeconds(2));

    assertThat(reader.status(refused("/a").with("User", "ann"))).isEqualTo(429);
    assertThat(reader.send(refused("/a").with("User", "bob")).body()).isEqualTo("bob");
  }

  @Test
  void aPublicPageGoesWhenItTurnsPrivateAndNotForAWrongKey() {
    elsewhere(0, passing("/a").with("Key", "ann"), Page.ok("page", "Cache-Control: public"));
    elsewhere(1, passing("/a").with("Key", "wrong"), new Page(401, "", List.of()));
    Site reader = node(2);
    assertThat(reader.status(refused("/a"))).isEqualTo(200);

    elsewhere(3, passing("/a").with("Key", "ann"), Page.ok("page", "Cache-Control: private"));
    reader.clock.advance(ofSeconds(2));

    assertThat(reader.status(refused("/a"))).isEqualTo(429);
  }

  @Test
  void aResponsesAgeAndLimitHoldOnOtherNodes() {
    elsewhere(0, passing("/a"), Page.ok("page", "Cache-Control: s-maxage=60", "Age: 50"));

    assertThat(node(9).send(refused("/a")).headers())
        .containsEntry("Age", "59")
        .doesNotContainKey("Weir-Entry");
    assertThat(node(10).status(refused("/a"))).isEqualTo(429);
  }
}
