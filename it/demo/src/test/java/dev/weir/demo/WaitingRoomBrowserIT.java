package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;

/** The server's clock stands still until the test moves it. The page's own is real. */
class WaitingRoomBrowserIT {
  private final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));

  @Test
  void countsDownAndLetsTheVisitorIn() throws Exception {
    Server server = ShopServer.start(System.getProperty("demo.war"), 0, now::get);
    try (Browser browser = new Browser()) {
      URI sale = server.getURI().resolve("sale.html");
      HttpClient crowd = HttpClient.newHttpClient();
      for (int i = 0; i < 3; i++) {
        crowd.send(HttpRequest.newBuilder(sale).build(), BodyHandlers.discarding());
      }

      browser.open(sale);
      browser.awaitText("#position", "3");
      browser.driver().navigate().refresh();
      String told = browser.await(page -> browser.find("#wait").getDomAttribute("data-seconds"));
      assertThat(told).as("the same turn after a reload").isEqualTo("6");

      browser.awaitText("#wait", "4 seconds");
      browser.awaitText("#wait", "3 seconds");
      browser.awaitText("#position", "1");
      now.updateAndGet(instant -> instant.plusSeconds(6));
      browser.awaitText("body", "Every canoe is half price");
    } finally {
      server.stop();
    }
  }
}
