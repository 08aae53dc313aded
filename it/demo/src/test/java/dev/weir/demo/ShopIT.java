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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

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
  void startOnAFullMinuteWithASoundBackend() throws Exception {
    send("PUT /api/backend?broken=false");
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
  void theConsoleOpensWithTheTokenOnThePage() throws Exception {
    assertThat(send("GET /").body()).contains("href=\"weir/\"", "weir-demo-console");
    assertThat(send("GET /weir/").statusCode()).isEqualTo(401);
    assertThat(send("GET /weir/api/state", "", "Authorization", "Bearer weir-demo-console").body())
        .contains("\"login\"");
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
    assertThat(first.headers().allValues("RateLimit"))
        .containsExactly("\"search\";r=9;t=10;a=9;w=10");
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
  void aBrokenBackendOpensTheBreakerAndTheShortListNeedsNone() throws Exception {
    assertDegraded(afterBreaking("GET /api/products"), "proceed", "[\"Canoe\", \"Paddle\"]");
    send("PUT /api/backend?broken=false");
    advanceSeconds(5);
    assertThat(send("GET /api/products").body()).contains("River map");
  }

  @Test
  void theFileStandsInForABrokenBackend() throws Exception {
    send("PUT /api/backend?broken=true");
    HttpResponse<String> response = send("GET /api/offers");
    assertThat(response.statusCode()).isEqualTo(503);
    assertThat(response.body()).contains("Free delivery");
  }

  @Test
  void pricesComeFromTheCacheWithTheirAge() throws Exception {
    String live = afterAllowing(3, "GET /api/prices").body();
    assertDegraded(send("GET /api/prices"), "shared-cache", live);

    send("PUT /api/backend?broken=true");
    advanceSeconds(42);
    HttpResponse<String> stale = send("GET /api/prices");
    assertThat(stale.statusCode()).isEqualTo(200);
    assertThat(stale.body()).isEqualTo(live);
    assertThat(stale.headers().firstValue("Age")).hasValue("42");
  }

  @Test
  void stockRedirectsToTheListOfStores() throws Exception {
    HttpResponse<String> overLimit = afterAllowing(4, "GET /api/stock");
    advanceSeconds(10);
    for (HttpResponse<String> response : List.of(overLimit, afterBreaking("GET /api/stock"))) {
      assertThat(response.statusCode()).isEqualTo(307);
      assertThat(send("GET " + header(response, "Location")).body()).contains("Old Mill");
    }
  }

  @Test
  void theSaleAdmitsTicketsInTurn() throws Exception {
    HttpResponse<String> first = afterAllowing(1, "GET /sale.html");
    HttpResponse<String> second = send("GET /sale.html");
    assertRefused(first, 2);
    assertThat(second.body()).contains("\"position\":2,\"wait\":4");

    advanceSeconds(2);
    assertRefused(send("GET /sale.html"), 4);
    assertRefused(send("GET /sale.html", "", "Weir-Ticket", header(second, "Weir-Ticket")), 2);
    assertThat(send("GET /sale.html", "", "Weir-Ticket", header(first, "Weir-Ticket")).body())
        .contains("You are in");
  }

  @Test
  @Timeout(60)
  void exportsWaitInABoundedQueueUntilTheBackendIsMended() throws Exception {
    HttpResponse<String> first = afterAllowing(2, "POST /api/reports");
    assertThat(first.statusCode()).isEqualTo(202);
    assertThat(first.headers().allValues("Retry-After")).containsExactly("1");
    assertThat(poll(first).body()).contains("bestSeller");

    advanceSeconds(20);
    send("PUT /api/backend?broken=true");
    afterFailing(2, "POST /api/reports");
    List<HttpResponse<String>> queued = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      queued.add(send("POST /api/reports"));
    }
    // Five wait, and the worker may have taken one more.
    assertThat(queued.subList(0, 4)).allMatch(response -> response.statusCode() == 202);
    assertThat(queued.get(6).statusCode()).isEqualTo(503);
    assertThat(send("GET " + header(queued.get(0), "Location")).statusCode()).isEqualTo(202);

    send("PUT /api/backend?broken=false");
    assertThat(poll(queued.get(0)).body()).contains("bestSeller");
    assertThat(send("GET /api/reports/unknown").statusCode()).isEqualTo(404);
  }

  @Test
  void wrongPasswordsBringLongerAndLongerBans() throws Exception {
    for (int ban : List.of(30, 120)) {
      for (int i = 0; i < 3; i++) {
        assertThat(logIn("paddle").statusCode()).isEqualTo(200);
        assertThat(logIn("guess").statusCode()).isEqualTo(401);
      }
      assertRefused(logIn("guess"), ban);
      advanceSeconds(ban - 1);
      assertRefused(logIn("paddle"), 1);
      advanceSeconds(1);
    }
  }

  @Test
  void theJaxRsResourceTakesThreeReviewsOfEachProduct() throws Exception {
    assertRefused(afterAllowing(3, "POST /rest/products/canoe/reviews"), 10);
    assertThat(send("POST /rest/products/paddle/reviews").headers().allValues("RateLimit"))
        .containsExactly("\"reviews\";r=2;t=10;a=2;w=10");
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

  /** Breaks the backend, and returns the first answer after the breaker has opened. */
  private static HttpResponse<String> afterBreaking(String route) throws Exception {
    send("PUT /api/backend?broken=true");
    return afterFailing(3, route);
  }

  private static HttpResponse<String> afterFailing(int count, String route) throws Exception {
    for (int i = 1; i <= count; i++) {
      assertThat(send(route).statusCode()).as("request %d", i).isEqualTo(500);
    }
    return send(route);
  }

  private static HttpResponse<String> poll(HttpResponse<String> accepted) throws Exception {
    while (true) {
      HttpResponse<String> response = send("GET " + header(accepted, "Location"));
      if (response.statusCode() != 202) {
        return response;
      }
      Thread.sleep(50);
    }
  }

  private static HttpResponse<String> logIn(String password) throws Exception {
    String form = "username=ann&password=" + password;
    return send("POST /api/login", form, "Content-Type", "application/x-www-form-urlencoded");
  }

  private static String header(HttpResponse<String> response, String name) {
    return response.headers().firstValue(name).orElseThrow();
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
    return send(route, "", "Accept", "*/*");
  }

  private static HttpResponse<String> send(String route, String body, String header, String value)
      throws Exception {
    String[] methodAndPath = route.split(" ", 2);
    HttpRequest request =
        HttpRequest.newBuilder(server.getURI().resolve(methodAndPath[1]))
            .method(methodAndPath[0], BodyPublishers.ofString(body))
            .header(header, value)
            .build();
    return client.send(request, BodyHandlers.ofString());
  }

  private static void advanceSeconds(long seconds) {
    now.updateAndGet(instant -> instant.plusSeconds(seconds));
  }
}
