package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.ui.Select;

/** An operator at the console in Chromium, while the shop's clock stands still. */
class ConsoleBrowserIT {
  private static final String TOKEN = "weir-demo-console";
  private static final HttpClient http = HttpClient.newHttpClient();

  private static Server server;
  private static Browser browser;

  @BeforeAll
  static void start() throws Exception {
    var clock = InstantSource.fixed(Instant.parse("2030-01-01T00:00:00Z"));
    server = ShopServer.start(System.getProperty("demo.war"), 0, clock);
    browser = new Browser();
  }

  @AfterAll
  static void stop() throws Exception {
    server.stop();
    browser.close();
  }

  @BeforeEach
  void signIn() {
    browser.errors();
    browser.open(
        URI.create("http://ann:%s@127.0.0.1:%d/weir/".formatted(TOKEN, server.getURI().getPort())));
    browser.awaitText("#link", "Live");
  }

  @Test
  void watchesAFloodAndRaisesTheLimit() {
    List<Integer> seen = new ArrayList<>();
    browser.await(
        page -> {
          seen.addAll(statuses(get("/api/search"), 5));
          return !page.findElements(By.cssSelector("[data-rule=search] b.refused")).isEmpty();
        });

    assertThat(browser.find("#traffic .edge.refused").getDomAttribute("d")).contains("L");
    browser.awaitText("#refused [data-rule=search]", "127.0.0.1");
    browser.click(".rule[data-rule=search] .link");
    browser.awaitText("#rule .figure.allowed", "10 in all");
    browser.awaitText(
        "#rule .figure.refused", "%,d in all".formatted(Collections.frequency(seen, 429)));

    type("#rule [name=text]", "13/10s");
    browser.click("#rule .primary");
    browser.awaitText("#rule .overrides", "by ann");

    assertThat(statuses(get("/api/search"), 4)).containsExactly(200, 200, 200, 429);
    browser.click("#rule .overrides button");
    browser.awaitText("#rule .terms", "10/10s");
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void unbansAClientFromTheListAndFromTheLookUp() {
    assertThat(statuses(login("bob"), 5)).containsExactly(401, 401, 401, 429, 429);
    browser.awaitText("#refused [data-rule=login]", "banned for 30 s");
    assertThat(browser.driver().getPageSource()).doesNotContain("bob");

    browser.click("#refused [data-rule=login] .small");
    browser.awaitText("#toast", "is unbanned");

    assertThat(statuses(login("bob"), 4)).containsExactly(401, 401, 401, 429);

    new Select(browser.find("#lookup select")).selectByValue("login");
    type("#lookup .values label:first-child input", "127.0.0.1");
    type("#lookup .values label:last-child input", "Bob");
    browser.click("#lookup button");
    browser.awaitText("#client", "3 used");
    browser.click("#client [name=unban]");
    browser.awaitText("#client", "0 used");

    assertThat(statuses(login("bob"), 1)).containsExactly(401);
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void flipsTheMasterSwitchAndIsNotLockedOut() {
    HttpRequest cart = post("/api/cart", "");
    browser.click("#master");
    browser.click("#degrade .solid");
    browser.awaitText("#alerts", "The master switch is on");

    assertThat(statuses(cart, 1)).containsExactly(503);

    signIn();
    browser.click("#master[aria-checked=true]");
    browser.find("#master[aria-checked=false]");

    assertThat(statuses(cart, 1).get(0)).isBetween(200, 299);
  }

  @Test
  void saysWhyAnOverrideIsRefusedAndShowsMarkupAsText() {
    browser.click(".rule[data-rule=coupons] .link");
    type("#rule [name=text]", "<img src=x>");
    browser.click("#rule .primary");

    browser.awaitText("#rule .error", "<img src=x>");
    assertThat(browser.driver().findElements(By.cssSelector("#rule img, #overrides li"))).isEmpty();
  }

  @Test
  void findsARuleByNameAndByRequest() {
    type("#filter", "coup");
    browser.await(page -> page.findElements(By.cssSelector("li.rule")).size() == 1);
    browser.awaitText("li.rule", "5/15s fixed by ip");

    type("#explain [name=path]", "/api/prices?currency=eur");
    browser.click("#explain .line button");
    browser.awaitText("#explain output", "prices");
  }

  @Test
  void fitsAPhone() {
    Map<String, Object> phone =
        Map.of("width", 360, "height", 700, "deviceScaleFactor", 1, "mobile", false);
    browser.driver().executeCdpCommand("Emulation.setDeviceMetricsOverride", phone);
    Object width = browser.driver().executeScript("return document.documentElement.scrollWidth");
    browser.driver().executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());

    assertThat((Long) width).isLessThanOrEqualTo(360);
  }

  @Test
  void allThatThePageLoadsIsItsOwnAndIsRefusedWithoutTheToken() {
    String script = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    List<URI> loaded =
        ((List<?>) browser.driver().executeScript(script))
            .stream().map(url -> URI.create((String) url)).toList();

    assertThat(loaded).extracting(URI::getPath).contains("/weir/console.js", "/weir/api/state");
    assertThat(loaded).extracting(URI::getPort).containsOnly(server.getURI().getPort());
    assertThat(Stream.concat(Stream.of("/weir/"), loaded.stream().map(URI::getPath)))
        .allSatisfy(path -> assertThat(statuses(get(path), 1)).containsExactly(401));
  }

  private static void type(String selector, String text) {
    WebElement field = browser.find(selector);
    field.clear();
    field.sendKeys(text);
  }

  private static HttpRequest get(String path) {
    return HttpRequest.newBuilder(server.getURI().resolve(path)).build();
  }

  private static HttpRequest login(String name) {
    return post("/api/login", "password=wrong&username=" + name);
  }

  private static HttpRequest post(String path, String form) {
    return HttpRequest.newBuilder(server.getURI().resolve(path))
        .header("Content-Type", "application/x-www-form-urlencoded")
        .POST(BodyPublishers.ofString(form))
        .build();
  }

  private static List<Integer> statuses(HttpRequest request, int times) {
    return Stream.generate(
            () -> http.sendAsync(request, BodyHandlers.discarding()).join().statusCode())
        .limit(times)
        .toList();
  }
}
