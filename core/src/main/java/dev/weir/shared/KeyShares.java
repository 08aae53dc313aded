package dev.weir.shared;

import dev.weir.share.Shares;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.Store.Room;
import dev.weir.store.Time;
import dev.weir.store.internal.Counters;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one address from filling a shared store with keys that it makes up. A shared store forgets
 * nothing, so an address gets its {@linkplain Shares share} of the free room, over all rules
 * together, and after that only the keys that the store has already.
 *
 * <p>A node knows only the keys that it has written itself. But all nodes go by the room that the
 * server really has free, so together they leave some too.
 */
final class KeyShares {
  /**
   * For a store that has no limit, or does not tell. Too little would refuse the real keys behind a
   * gateway, and too much only risks an outage, in which nodes count by themselves.
   */
  private static final long ASSUMED_BYTES = 256 << 20;

  /** What a key takes in Redis beside its counter's id and its entries. */
  private static final int KEY_BYTES = 160;

  private static final int ENTRY_BYTES = 16;
  private static final int MOST_ENTRIES = 60;

  /** With this much for each of {@code max-keys}, an address can have about that many. */
  private static final int ROOM_FOR_A_KEY = 2048;

  /** A quarter is not shared out, as the free room is known only a second late. */
  private static final int RESERVED_ONE_IN = 4;

  private static final long SECOND = 1_000_000;
  private static final long MINUTE = 60 * SECOND;
  private static final int MOST_WAITS = 256;

  private record Wait(long workedOutAt, long end) {}

  private final RemoteStore store;
  private final long roomForMaxKeys;
  private final Time time;
  private final KeySample sample = new KeySample();

  /** By address. Each is used for a second, since working it out walks the sample. */
  private final Map<String, Wait> waits = new ConcurrentHashMap<>();

  private final Map<String, ThrottledLog> logs = new ConcurrentHashMap<>();

  KeyShares(RemoteStore store, OptionalLong maxKeys, Time time) {
    this.store = store;
    this.roomForMaxKeys = maxKeys.orElse(0) * ROOM_FOR_A_KEY;
    this.time = time;
  }

  private Room room() {
    Room told = store.room();
    if (told != null) {
      return told;
    }
    long bytes = Math.max(roomForMaxKeys, ASSUMED_BYTES);
    return new Room(bytes, bytes);
  }

  /** The address whose share the charge uses. A mark that is gone in a second uses none. */
  private static @Nullable String addressOf(Charge charge) {
    String address = charge.address();
    return address == null
            || charge.cost() == 0
            || charge.counter().id().endsWith(":" + Counters.FINISHING)
        ? null
        : address;
  }

  /** The store has taken or refunded this charge. */
  void changed(Charge charge) {
    String address = addressOf(charge);
    if (address != null) {
      Counter counter = charge.counter();
      long life = Math.max(charge.resetIn(), counter.limit().isBucket() ? counter.bucketLife() : 0);
      long end = time.steady() + life;
      sample.put(counter.id(), charge.client(), address, bytesOf(charge), end, room().limit());
    }
  }

  /** A window of more than a minute counts as full, since its address has the time to fill it. */
  private static long bytesOf(Charge charge) {
    Counter counter = charge.counter();
    boolean isSliding = !counter.isFixed() && !counter.limit().isBucket();
    boolean canFill = !counter.isHidden() && counter.limit().periodMicros() > MINUTE;
    long entries = !isSliding ? 2 : canFill ? charge.capacity() : 1;
    return KEY_BYTES + counter.id().length() + ENTRY_BYTES * Math.min(entries, MOST_ENTRIES);
  }

  /** How long until the address of these charges may bring a new key; 0 if it may now. */
  long waitForRoom(Charge[] charges) {
    for (Charge charge : charges) {
      String address = addressOf(charge);
      if (address != null) {
        return waitForRoom(address);
      }
    }
    return 0;
  }

  private long waitForRoom(String address) {
    Room room = room();
    long now = time.steady();
    if (mayAdd(sample.heldBy(address, now), room)) {
      return 0;
    }
    Wait wait = waits.get(address);
    if (wait == null || wait.end <= now || Math.abs(now - wait.workedOutAt) >= SECOND) {
      wait = new Wait(now, sample.whenHolding(address, held -> mayAdd(held, room), now));
      if (waits.size() >= MOST_WAITS) {
        waits.clear();
      }
      waits.put(address, wait);
    }
    return wait.end - now;
  }

  /** A small holder always may, since a server that evicts is full by design. */
  private static boolean mayAdd(long held, Room room) {
    long free = Math.min(room.free(), room.limit() - held) - room.limit() / RESERVED_ONE_IN;
    return Shares.isSmall(held, room.limit()) || Shares.isWithinShare(held, KEY_BYTES, free);
  }

  /**
   * For charges that the store has only read: refuses those of a client that it has nothing of
   * under their rule. Says whether there were any.
   */
  boolean refuseNewKeys(Charge[] charges, long wait) {
    boolean isAny = false;
    for (Charge charge : charges) {
      if (addressOf(charge) != null
          && charge.fits()
          && Stream.of(charges).noneMatch(other -> showsUsageOf(charge, other))) {
        if (!isAny) {
          log(charge.counter().rule());
        }
        charge.reportTooManyKeys(wait);
        isAny = true;
      }
    }
    return isAny;
  }

  /** What is counted beside a rule's limits may be under another key, as a ticket is. */
  private static boolean showsUsageOf(Charge charge, Charge other) {
    return other.used() > 0
        && (charge.counter().isHidden() || other.client().equals(charge.client()))
        && other.counter().rule().equals(charge.counter().rule());
  }

  private void log(String rule) {
    logs.computeIfAbsent(rule, same -> new ThrottledLog())
        .sampled(
            count ->
                ("Weir's rule \"%s\" has too many keys from one address, and has turned away %s new"
                        + " ones. If that is a proxy, add it to trusted-proxies. If its keys are"
                        + " real, %s.")
                    .formatted(
                        rule,
                        count,
                        store.room() == null
                            ? "raise max-keys, or give Redis a maxmemory and allow INFO"
                            : "give the store more memory"));
  }
}
