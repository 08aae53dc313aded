package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import dev.weir.testing.Threads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Logins under made-up names from one address do not fill a small Redis. */
class MadeUpKeysTest {
  private static final String FLOODER = "203.0.113.9";

  private static Site node(RedisServer redis) {
    return new Site(
        new RedisStoreProvider(),
        Weir.builder().store(redis.url()),
        "namespace: shop",
        "store-timeout: 20s",
        "by: ip + form:username",
        "limit: 5/15min",
        "count: 401",
        "ban: 15min, 1d");
  }

  private static int logIn(Site site, String address, String name, int status) {
    var request = new FakeRequest("POST /login").from(address).form("username=" + name);
    return site.serve(request, new Page(status, "", List.of())).status();
  }

  @Test
  void theOthersAreStillCounted() {
    try (var logs = new Logs();
        RedisServer redis = RedisServer.start("maxmemory 4mb")) {
      Site site = node(redis);
      Set<Integer> statuses = ConcurrentHashMap.newKeySet();
      try (Weir weir = site.weir) {
        logIn(site, FLOODER, "first", 401);
        Threads.together(
            16,
            thread -> {
              for (int i = 0; i < 700; i++) {
                statuses.add(logIn(site, FLOODER, thread + "-" + i, 401));
              }
            });

        assertThat(statuses).containsOnly(401, 503);
        assertThat(logIn(site, FLOODER, "first", 200)).isEqualTo(200);
        for (int guess = 0; guess < 6; guess++) {
          assertThat(logIn(site, "192.0.2.1", "bob", 401)).isEqualTo(guess < 5 ? 401 : 429);
        }
        assertThat(logs.lines())
            .noneMatch(line -> line.contains("is down"))
            .anyMatch(line -> line.contains("too many keys from one address"));
      }
    }
  }
}
