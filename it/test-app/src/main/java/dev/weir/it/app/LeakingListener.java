package dev.weir.it.app;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.concurrent.Semaphore;

/** Starts a thread and never stops it, which also keeps the application's class loader. */
public final class LeakingListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    new Thread(new Semaphore(0)::acquireUninterruptibly, "leaked on purpose").start();
  }
}
