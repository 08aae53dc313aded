package dev.weir.store;

import dev.weir.store.Shelves.Shelf;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Internal: {@link Shelves} that do not hold the caller's thread. A cancelled call need not be
 * sent.
 */
public interface RemoteShelves {
  Future<byte @Nullable []> get(Shelf shelf, String key);

  Future<Map<String, byte[]>> all(Shelf shelf);

  Future<?> put(Shelf shelf, String key, byte[] value, @Nullable Duration life);

  Future<?> remove(Shelf shelf, String key);

  /** The client whose {@link RemoteStore#server} has this shelf too. */
  default String neighbour(Shelf shelf) {
    return shelf.name();
  }
}
