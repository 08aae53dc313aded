/** The store that counts in this process. Weir finds it as a service. */
module dev.weir.memory {
  requires com.github.benmanes.caffeine;
  requires transitive dev.weir;
  requires static org.jspecify;

  exports dev.weir.memory;

  provides dev.weir.store.StoreProvider with
      dev.weir.memory.MemoryStoreProvider;
}
