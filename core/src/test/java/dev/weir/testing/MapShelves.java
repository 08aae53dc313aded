package dev.weir.testing;

import dev.weir.store.Shelves;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The shelves of a {@link MapStore}. */
public final class MapShelves implements Shelves {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Row(byte[] value, long weight, long putAt, long life) {}

  private final Map<String, Map<String, Row>> tables = new HashMap<>();
  private final Time time;
  private int calls;

  /** Runs before each call, to make the shelves fail or hang. */
  public volatile Runnable fault = () -> {};

  public MapShelves(Time time) {
    this.time = time;
  }

  @Override
  public byte[] get(Shelf shelf, String key) {
    return use(shelf, rows -> rows.containsKey(key) ? rows.get(key).value.clone() : null);
  }

  @Override
  public Map<String, byte[]> all(Shelf shelf) {
    return use(
        shelf,
        rows -> {
          Map<String, byte[]> values = new HashMap<>();
          rows.forEach((key, row) -> values.put(key, row.value.clone()));
          return values;
        });
  }

  @Override
  public void put(Shelf shelf, String key, byte[] value, Duration life) {
    long micros = life == null ? Long.MAX_VALUE : TimeUnit.MICROSECONDS.convert(life);
    var added = new Row(value.clone(), (long) key.length() + value.length, time.steady(), micros);
    if (added.weight > shelf.mostBytes()) {
      throw new StoreException("the value is too large");
    }
    use(
        shelf,
        rows -> {
          rows.remove(key);
          rows.put(key, added);
          while (rows.size() > shelf.mostEntries()
              || rows.values().stream().mapToLong(Row::weight).sum() > shelf.mostBytes()) {
            rows.remove(rows.keySet().iterator().next());
          }
          return null;
        });
  }

  @Override
  public void remove(Shelf shelf, String key) {
    use(shelf, rows -> rows.remove(key));
  }

  private <T> T use(Shelf shelf, Function<Map<String, Row>, T> work) {
    fault.run();
    synchronized (this) {
      calls++;
      long now = time.steady();
      Map<String, Row> rows = tables.computeIfAbsent(shelf.name(), name -> new LinkedHashMap<>());
      rows.values().removeIf(row -> now - row.putAt >= row.life);
      return work.apply(rows);
    }
  }

  public synchronized int calls() {
    return calls;
  }
}
