package dev.weir.redis;

import dev.weir.Weir;
import dev.weir.redis.testing.RedisServer;
import dev.weir.testing.RoomSharesSpec;
import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;

/** A waiting room on two nodes. */
class SharedRoomTest extends RoomSharesSpec {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final List<Site> sites = new ArrayList<>();

  @Override
  protected Site[] start(String... settings) {
    var provider = FakeTime.provider(REDIS.url(), UUID.randomUUID().toString());
    Site[] nodes = {
      new Site(provider, Weir.builder(), settings), new Site(provider, Weir.builder(), settings)
    };
    sites.addAll(List.of(nodes));
    return nodes;
  }

  @AfterEach
  void close() {
    sites.forEach(site -> site.weir.close());
  }
}
