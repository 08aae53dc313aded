package dev.weir.shared;

import dev.weir.store.RemoteStore.AsyncShelves;
import dev.weir.store.Shelves;
import dev.weir.store.Shelves.Shelf;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Calls shelves that block on other threads, so that a caller can stop waiting for them. */
record BlockingShelvesAdapter(Shelves shelves, ExecutorService pool) implements AsyncShelves {

  @Override
  public Future<byte @Nullable []> get(Shelf shelf, String key) {
    return pool.<byte @Nullable []>submit(() -> shelves.get(shelf, key));
  }

  @Override
  public Future<Map<String, byte[]>> all(Shelf shelf) {
    return pool.submit(() -> shelves.all(shelf));
  }

  @Override
  public Future<?> put(Shelf shelf, String key, byte[] value, @Nullable Duration life) {
    return pool.submit(() -> shelves.put(shelf, key, value, life));
  }

  @Override
  public Future<?> remove(Shelf shelf, String key) {
    return pool.submit(() -> shelves.remove(shelf, key));
  }

  @Override
  public Future<?> addUsers(Shelf shelf, String key, List<String> clients) {
    return pool.submit(() -> shelves.addUsers(shelf, key, clients));
  }
}
