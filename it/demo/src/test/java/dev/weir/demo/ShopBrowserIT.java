package dev.weir.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.InstantSource;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The demo's page in Chromium. */
class ShopBrowserIT {
  private static Server server;
  private static Browser browser;

  @BeforeAll
  static void start() throws Exception {
    server = ShopServer.start(System.getProperty("demo.war"), 0, InstantSource.system());
    browser = new Browser();
  }

  @AfterAll
  static void stop() throws Exception {
    server.stop();
    browser.close();
  }

  @Test
  void showsTheRulesWithoutAnError() {
    browser.open(server.getURI());
    browser.awaitText("#source", "concurrency: 6");
    assertThat(browser.errors()).isEmpty();
  }
}
