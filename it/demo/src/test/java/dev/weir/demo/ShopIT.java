package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the packaged WAR to what its page says about each rule. */
class ShopIT {
  private static final String WAR = System.getProperty("demo.war");
  private static final HttpClient client = HttpClient.newHttpClient();
  private static final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
  private static Server server;

  @BeforeAll
  static void deploy() throws Exception {
    server = ShopServer.start(WAR, 0, now::get);
  }

  @AfterAll
  static void undeploy() throws Exception {
    server.stop();
  }

  @BeforeEach
  void startOnAFullMinute() {
    advanceSeconds(60 - now.get().getEpochSecond() % 60);
  }

  @Test
  void servesThePageAndTheRealRules() throws Exception {
    assertThat(send("GET /").body()).contains("<title>Weir demo</title>");
    assertThat(send("GET /demo.js").statusCode()).isEqualTo(200);
    assertThat(send("GET /demo.css").statusCode()).isEqualTo(200);
    assertThat(send("GET /rules").body())
        .isEqualTo(Files.readString(Path.of("src/main/webapp/WEB-INF/weir.yaml")));
  }

  @Test
  void theWarHoldsWeirAndNoContainer() throws Exception {
    try (ZipFile war = new ZipFile(WAR)) {
      assertThat(war.stream().map(ZipEntry::getName))
          .anyMatch(name -> name.contains("weir-servlet-filter"))
          .noneMatch(name -> name.matches(".*(jetty|servlet-api|ShopServer).*"));
    }
  }

  @Test
  void searchPermitsComeBackTenSecondsAfterTheyWereSpent() throws Exception {
    HttpResponse<String> first = send("GET /api/search");
    assertThat(first.headers().allValues("X-RateLimit-Limit")).containsExactly("10");
    assertThat(first.headers().allValues("X-RateLimit-Remaining")).containsExactly("9");
    assertThat(first.headers().allValues("RateLimit")).containsExactly("\"search\";r=9;t=10");
    advanceSeconds(4);
    assertRefused(afterAllowing(9, "GET /api/search"), 6);
    advanceSeconds(6);
    assertRefused(afterAllowing(1, "GET /api/search"), 4);
  }

  @Test
  void theCartTakesEightAtOnceAndThenOneASecond() throws Exception {
    assertRefused(afterAllowing(8, "POST /api/cart"), 1);
    advanceSeconds(1);
    assertRefused(afterAllowing(1, "POST /api/cart"), 1);
    advanceSeconds(30);
    assertRefused(afterAllowing(8, "POST /api/cart"), 1);
  }

  @Test
  void couponTriesComeBackTogetherEachQuarterMinute() throws Exception {
    advanceSeconds(12);
    assertRefused(afterAllowing(5, "POST /api/coupons"), 3);
    advanceSeconds(3);
    assertRefused(afterAllowing(5, "POST /api/coupons"), 15);
  }

  @Test
  void ordersPassEveryTwoSecondsAndAPauseSavesNothing() throws Exception {
    assertRefused(afterAllowing(1, "POST /api/orders"), 2);
    advanceSeconds(30);
    assertRefused(afterAllowing(1, "POST /api/orders"), 2);
  }

  @Test
  void productsDegradeToAShorterList() throws Exception {
    assertThat(send("GET /api/products").body().split(",", -1)).hasSize(6);
    assertDegraded(afterAllowing(5, "GET /api/products"), "proceed", "[\"Canoe\", \"Paddle\"]");
  }

  @Test
  void offersDegradeToAFile() throws Exception {
    assertThat(send("GET /api/offers").body()).contains("Picked for you");
    assertDegraded(afterAllowing(3, "GET /api/offers"), "file", "Free delivery");
  }

  @Test
  void theJaxRsResourceTakesThreeReviewsOfEachProduct() throws Exception {
    assertRefused(afterAllowing(3, "POST /rest/products/canoe/reviews"), 10);
    assertThat(send("POST /rest/products/paddle/reviews").headers().allValues("RateLimit"))
        .containsExactly("\"reviews\";r=2;t=10");
    assertThat(send("GET /Reviews.java").body()).contains("@RateLimit");
  }

  /** Expects so many full answers, and returns the answer after them. */
  private static HttpResponse<String> afterAllowing(int count, String route) throws Exception {
    for (int i = 1; i <= count; i++) {
      HttpResponse<String> response = send(route);
      assertThat(response.statusCode()).as("request %d", i).isEqualTo(200);
      assertThat(response.headers().firstValue("Weir-Fallback")).as("request %d", i).isEmpty();
    }
    return send(route);
  }

  private static void assertRefused(HttpResponse<String> response, int seconds) {
    assertThat(response.statusCode()).isEqualTo(429);
    assertThat(response.headers().firstValue("Retry-After")).hasValue(String.valueOf(seconds));
  }

  private static void assertDegraded(HttpResponse<String> response, String step, String body) {
    assertThat(response.statusCode()).isEqualTo(200);
    assertThat(response.headers().firstValue("Weir-Fallback")).hasValue(step);
    assertThat(response.headers().firstValue("Retry-After")).hasValue("5");
    assertThat(response.body()).contains(body);
  }

  private static HttpResponse<String> send(String route) throws Exception {
    String[] methodAndPath = route.split(" ", 2);
    HttpRequest request =
        HttpRequest.newBuilder(server.getURI().resolve(methodAndPath[1]))
            .method(methodAndPath[0], BodyPublishers.noBody())
            .build();
    return client.send(request, BodyHandlers.ofString());
  }

  private static void advanceSeconds(long seconds) {
    now.updateAndGet(instant -> instant.plusSeconds(seconds));
  }
}
