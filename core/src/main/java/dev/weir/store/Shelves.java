package dev.weir.store;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Values that all nodes share: cached responses and overrides. A shared {@link Store} may offer
 * this too; where it does not, each node keeps its own. All methods may block, are called from many
 * threads, and throw a {@link StoreException} if the store fails.
 */
public interface Shelves {
  /**
   * A named map. To stay within its bounds it drops the values whose life is over, and then those
   * that were put longest ago. The bytes include keys and the store's own bookkeeping.
   */
  record Shelf(String name, int mostEntries, long mostBytes) {}

  /** The value, or null if there is none or its life is over. */
  byte @Nullable [] get(Shelf shelf, String key);

  /** Every live value. For small shelves only. */
  Map<String, byte[]> all(Shelf shelf);

  /**
   * Sets or replaces a value, for good if {@code life} is null. One that would not fit the empty
   * shelf fails, and changes nothing.
   */
  void put(Shelf shelf, String key, byte[] value, @Nullable Duration life);

  /** Also drops what is beyond the shelf's bounds, which may have shrunk, if the store can. */
  void remove(Shelf shelf, String key);

  /**
   * Notes that these clients, given as hashes, use a value, for as long as it and those that
   * replace it are kept. A store should count it towards the share of one of them, and make room at
   * the cost of a client that has far more than others. By default, one client's values can push
   * out all others.
   */
  default void addUsers(Shelf shelf, String key, List<String> clients) {}
}
