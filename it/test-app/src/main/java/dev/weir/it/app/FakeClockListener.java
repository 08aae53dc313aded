package dev.weir.it.app;

import dev.weir.FakeClock;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.time.Instant;

/** Gives Weir a clock that stands still until a test moves it. */
public final class FakeClockListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    var clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
    event.getServletContext().setAttribute(WeirFilter.CLOCK, clock);
  }
}
