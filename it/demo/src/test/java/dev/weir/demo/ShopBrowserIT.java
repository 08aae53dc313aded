package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;

/** The demo's page in Chromium. */
class ShopBrowserIT {
  private static final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
  private static Server server;
  private static Browser browser;

  @BeforeAll
  static void start() throws Exception {
    server = ShopServer.start(System.getProperty("demo.war"), 0, now::get);
    browser = new Browser();
  }

  @AfterAll
  static void stop() throws Exception {
    server.stop();
    browser.close();
  }

  @BeforeEach
  void open() {
    browser.open(server.getURI());
    browser.awaitText("#source", "concurrency: 6");
  }

  @Test
  void everyTabShowsItsRuleWithoutAnError() {
    browser.errors();
    open();
    List<WebElement> tabs = browser.driver().findElements(By.cssSelector("nav button"));
    assertThat(tabs).hasSize(13);
    for (WebElement tab : tabs) {
      tab.click();
      browser.awaitText("#source", tab.getDomAttribute("name"));
    }
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void showsTheAgeOfCachedPricesWhileTheBackendIsBroken() {
    browser.click("[name=prices]");
    browser.click("#one");
    browser.awaitText("#allowed", "1");
    switchBackend();
    try {
      now.updateAndGet(instant -> instant.plusSeconds(42));
      browser.click("#one");
      browser.awaitText("#status", "200 OK, 42 s old");
    } finally {
      switchBackend();
    }
  }

  @Test
  void pollsForAQueuedExport() {
    browser.click("[name=reports]");
    for (int i = 0; i < 3; i++) {
      browser.click("#one");
    }
    browser.awaitText("#jobs", "Export 1 ready");
  }

  @Test
  void thePatientClientHonoursRetryAfterAndOtherwiseBacksOff() {
    // Three 401s, which name no wait, and then a ban of 30 seconds.
    browser
        .driver()
        .executeScript(
            """
            window.pauses = [];
            window.setTimeout = (wake, millis) => pauses.push(millis) < 4 && wake();
            """);
    browser.click("[name=login]");
    browser.click("#stream");
    browser.await(page -> browser.driver().executeScript("return pauses.length === 4"));
    assertThat(browser.driver().executeScript("return pauses.map(ms => ms - ms % 250).join()"))
        .isEqualTo("500,1000,2000,30000");
  }

  private static void switchBackend() {
    String calls =
        "return performance.getEntriesByType('resource').filter(e => e.name.includes('backend')).length";
    Object before = browser.driver().executeScript(calls);
    browser.click("#broken");
    browser.await(page -> !before.equals(browser.driver().executeScript(calls)));
  }
}
