package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.store.StoreProvider;
import dev.weir.testing.PolicyContract;
import dev.weir.testing.Site;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryPolicyTest extends PolicyContract {
  @Override
  protected StoreProvider provider() {
    return new MemoryStoreProvider();
  }

  @Test
  void aTicketOutlastsAFloodOfOtherClients() {
    var site =
        new Site(
            provider(),
            Weir.builder(),
            "by: global",
            "limit: 10/s paced",
            "fallback: waiting-room",
            "max-keys: 100");
    site.send(get("/"));
    String ticket = site.send(get("/")).headers().get("Weir-Ticket");
    for (int i = 0; i < 2_000; i++) {
      assertThat(site.status(get("/").from("10.0." + i / 256 + "." + i % 256))).isEqualTo(429);
    }
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(site.status(get("/").with("Weir-Ticket", ticket))).isEqualTo(200);
  }

  @Test
  void anAddressThatMakesUpKeysLeavesRoomForTheTicketsOfOthers() {
    var site =
        new Site(
            provider(),
            Weir.builder(),
            "by: header:Event",
            "limit: 1/min paced",
            "fallback: waiting-room",
            "max-keys: 100");
    for (int i = 0; i < 400; i++) {
      site.send(get("/").with("Event", "made-up-" + i / 20));
    }
    assertThat(site.status(get("/").from("198.51.100.1").with("Event", "real"))).isEqualTo(200);
    assertThat(site.send(get("/").from("198.51.100.1").with("Event", "real")).headers())
        .containsKey("Weir-Ticket");
  }

  @Test
  void aBanOutlastsAFloodOfOtherClients() {
    var site = new Site(provider(), Weir.builder(), "limit: 2/min", "ban: 1d", "max-keys: 100");
    for (int i = 0; i < 3; i++) {
      site.send(get("/"));
    }
    site.clock.advance(Duration.ofHours(1));
    for (int i = 0; i < 20_000; i++) {
      site.clock.advance(Duration.ofSeconds(1));
      for (int attempt = 0; attempt <= i % 3; attempt++) {
        site.send(get("/").from("10.0." + i / 256 + "." + i % 256));
      }
    }
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "62800");
  }
}
