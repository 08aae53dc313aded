package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The export story, with exports that last until the test lets them end. */
@Timeout(60)
class FloodIT {
  private final HttpClient client = HttpClient.newHttpClient();
  private final CompletableFuture<Void> exportsMayEnd = new CompletableFuture<>();
  private Server server;

  @BeforeEach
  void deployAndFlood() throws Exception {
    server = ShopServer.start(System.getProperty("demo.war"), 0, InstantSource.system());
    Runnable export = exportsMayEnd::join;
    ((WebAppContext) server.getHandler()).setAttribute(TwinsServlet.EXPORT_QUERY, export);
    assertThat(send("POST", "flood").statusCode()).isEqualTo(200);
  }

  @AfterEach
  void undeploy() throws Exception {
    exportsMayEnd.complete(null);
    server.stop();
  }

  @Test
  void onlyTheShopWithWeirKeepsItsProductPage() throws Exception {
    awaitReport("off: .*busy: 8");
    awaitReport("on: .*busy: 6, waiting: 0.*refused: [1-9]");
    assertThat(send("GET", "on/product").statusCode()).isEqualTo(200);
    assertThat(send("GET", "off/product").statusCode()).isEqualTo(500);

    send("DELETE", "flood");
    assertThat(send("GET", "flood").body()).contains("\"secondsLeft\": 0,");
    exportsMayEnd.complete(null);
    awaitReport("off: .*busy: 0, waiting: 0.*done: [1-9].*refused: 0");
    awaitReport("on: .*busy: 0, waiting: 0.*done: [1-9]");
    assertThat(send("GET", "off/product").statusCode()).isEqualTo(200);
  }

  @Test
  void undeployEndsTheFlood() throws Exception {
    List<Thread> floods =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("demo-flood"))
            .toList();
    assertThat(floods).isNotEmpty();
    undeploy();
    for (Thread flood : floods) {
      flood.join(10_000);
    }
    assertThat(floods).noneMatch(Thread::isAlive);
  }

  /** Waits for a line of the report, read without its quotes, to match. */
  private void awaitReport(String regex) throws Exception {
    Pattern pattern = Pattern.compile(regex);
    while (!pattern.matcher(send("GET", "flood").body().replace("\"", "")).find()) {
      Thread.sleep(20);
    }
  }

  private HttpResponse<String> send(String method, String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(server.getURI().resolve("/twins/" + path))
            .method(method, BodyPublishers.noBody())
            .build();
    return client.send(request, BodyHandlers.ofString());
  }
}
