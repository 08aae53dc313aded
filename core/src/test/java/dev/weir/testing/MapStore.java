package dev.weir.testing;

import dev.weir.store.Charge;
import dev.weir.store.Meter;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A store as a user would write one over a database: load, let the meters work, save. */
public final class MapStore implements Store {
  /** Serves {@code map:}. */
  public static final class Provider implements StoreProvider {
    public MapStore opened;
    public boolean isShared = true;
    public boolean hasShelves = true;

    /** If set, every store that is opened has these, as nodes on one database do. */
    public MapShelves shelves;

    @Override
    public boolean isShared() {
      return isShared;
    }

    @Override
    public boolean serves(String scheme) {
      return scheme.equals("map");
    }

    @Override
    public Store open(StoreSettings settings) {
      MapShelves offered = shelves != null ? shelves : new MapShelves(settings.time());
      opened = new MapStore(settings.time(), hasShelves ? offered : null);
      return opened;
    }
  }

  private final Map<String, long[]> rows = new HashMap<>();
  private final Time time;
  private final MapShelves shelves;
  private int closings;
  private int calls;

  /** Runs before each charge, to make the store fail or hang. */
  public volatile Runnable fault = () -> {};

  public MapStore(Time time) {
    this(time, new MapShelves(time));
  }

  private MapStore(Time time, MapShelves shelves) {
    this.time = time;
    this.shelves = shelves;
  }

  @Override
  public MapShelves shelves() {
    return shelves;
  }

  @Override
  public boolean charge(Charge... charges) {
    fault.run();
    return chargeInTransaction(charges);
  }

  private synchronized boolean chargeInTransaction(Charge... charges) {
    calls++;
    long now = time.epoch(time.steady());
    List<Meter> meters = new ArrayList<>();
    boolean allFit = true;
    for (Charge charge : charges) {
      Meter meter = load(charge, now);
      allFit &= meter.read(charge, now);
      meters.add(meter);
    }
    for (int i = 0; i < charges.length; i++) {
      if (allFit) {
        meters.get(i).take(charges[i]);
      }
      rows.put(key(charges[i]), meters.get(i).save());
    }
    return allFit;
  }

  @Override
  public synchronized void refund(Charge... receipts) {
    long now = time.epoch(time.steady());
    for (Charge receipt : receipts) {
      Meter meter = load(receipt, now);
      meter.refund(receipt, now);
      rows.put(key(receipt), meter.save());
    }
  }

  private Meter load(Charge charge, long now) {
    long[] row = rows.get(key(charge));
    Meter meter =
        row == null ? Meter.empty(charge.counter()) : Meter.restore(charge.counter(), row);
    meter.rewind(charge.counter(), now);
    return meter;
  }

  private static String key(Charge charge) {
    return charge.counter().id() + ":" + charge.client();
  }

  public synchronized Set<String> keys() {
    return Set.copyOf(rows.keySet());
  }

  public synchronized int calls() {
    return calls;
  }

  public synchronized int closings() {
    return closings;
  }

  @Override
  public synchronized void close() {
    closings++;
  }
}
