/** Weir's rules and its Java API. Start at {@link dev.weir.Weir}. */
@SuppressWarnings("module") // the modules that internals are exported to are built later
module dev.weir {
  requires com.google.gson;
  requires jdk.management;
  requires org.snakeyaml.engine;
  requires static micrometer.core;
  requires static org.jspecify;

  exports dev.weir;
  exports dev.weir.control;
  exports dev.weir.fallback;
  exports dev.weir.http;
  exports dev.weir.metrics;
  exports dev.weir.observe;
  exports dev.weir.rule;
  exports dev.weir.spi;
  exports dev.weir.store;
  exports dev.weir.body to
      dev.weir.servlet.support;
  exports dev.weir.config to
      dev.weir.console;
  exports dev.weir.metrics.internal to
      dev.weir.console;
  exports dev.weir.share to
      dev.weir.memory;

  uses dev.weir.store.StoreProvider;
}
