package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.control.RuleStatus;
import dev.weir.memory.MemoryStoreProvider;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Millions of distinct clients, with the default {@code max-keys}. The clock stands still, so
 * nothing runs out to make room.
 */
public final class Flood {
  private static final int KNOWN = 200;

  private final Site site =
      new Site(
          new MemoryStoreProvider(),
          Weir.builder(),
          "rules.api.match: /api",
          "rules.api.limit: 5/h, 100/month",
          "rules.keys.match: /keys",
          "rules.keys.by: header:X-Api-Key",
          "rules.keys.limit: 1/h burst 5",
          "rules.login.match: /login",
          "rules.login.limit: 1/h",
          "rules.login.ban: 1h, 1d",
          "rules.sale.match: /sale",
          "rules.sale.by: global",
          "rules.sale.limit: 1000/s paced",
          "rules.sale.fallback: waiting-room");
  private final Map<String, Integer> answers = new TreeMap<>();

  public static void main(String[] args) {
    new Flood().run(Integer.parseInt(args[0]));
  }

  private void run(int clients) {
    for (int i = 0; i < KNOWN; i++) {
      for (int request = 0; request < 50; request++) {
        known(i).forEach(site::send);
      }
    }
    send(get("/sale"));
    String ticket = site.send(get("/sale")).headers().get("Weir-Ticket");

    for (int i = 1; i <= clients; i++) {
      visit(i);
      if (i % (clients / 10) == 0) {
        assertKnownAreRefused();
        System.out.printf("%,d clients: %d MB of live heap%n", i, liveHeap() >> 20);
      }
    }

    System.out.println("Answers: " + answers);
    for (RuleStatus rule : site.weir.control().rules()) {
      assertThat(rule.mostRefused(10)).as("the most refused of " + rule.name()).isNotEmpty();
    }
    assertThat(answers).doesNotContainKeys("/api 503", "/keys 503");
    site.clock.advance(Duration.ofSeconds(1));
    assertThat(site.status(get("/sale").with("Weir-Ticket", ticket)))
        .as("the holder of the first ticket")
        .isEqualTo(200);
    System.out.println("Passed: every exhausted client stayed refused, and every ban held.");
  }

  private static List<FakeRequest> known(int number) {
    String address = "198.51.100." + number;
    return List.of(
        get("/api").from(address),
        get("/keys").with("X-Api-Key", "known-" + number),
        get("/login").from(address));
  }

  /** Every client is counted by one rule, and one in five also earns a ban or asks for a ticket. */
  private void visit(int number) {
    String address =
        number % 3 == 0
            ? "2001:db8:"
                + Integer.toHexString(number >>> 16)
                + ":"
                + Integer.toHexString(number & 0xffff)
                + "::1"
            : (10 + (number >>> 24))
                + "."
                + (number >> 16 & 255)
                + "."
                + (number >> 8 & 255)
                + "."
                + (number & 255);
    send(
        number % 4 == 0
            ? get("/keys").with("X-Api-Key", "k".repeat(number % 100) + number)
            : get("/api").from(address));
    if (number % 10 == 1) {
      send(get("/login").from(address));
      send(get("/login").from(address));
    } else if (number % 10 == 2) {
      send(get("/sale").from(address));
    }
  }

  private void send(FakeRequest request) {
    Site.Answer answer = site.send(request);
    answer.end();
    String ticket = answer.headers().containsKey("Weir-Ticket") ? " with a ticket" : "";
    answers.merge(request.path() + " " + answer.status() + ticket, 1, Integer::sum);
  }

  private void assertKnownAreRefused() {
    for (int i = 0; i < KNOWN; i++) {
      assertThat(site.weir.rule("login").client("198.51.100." + i).bannedFor()).isPositive();
      for (FakeRequest request : known(i)) {
        assertThat(site.status(request)).as("client %d at %s", i, request.path()).isEqualTo(429);
      }
    }
  }

  private static long liveHeap() {
    var memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }
}
