package dev.weir.ban;

import dev.weir.rule.Limit;
import dev.weir.rule.internal.BanSettings;
import dev.weir.share.BoundedMap;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.Time;
import dev.weir.store.internal.Counters;
import dev.weir.store.internal.Refunds;
import java.time.Duration;

/**
 * The banned clients, kept as an ordinary counter. A ban puts two permits in a window as long as
 * the ban, and the check reads that counter under a limit of one. So the check is part of a
 * request's one store call, and a ban survives floods and outages as any exhausted limit does.
 */
final class BanList {
  private static final int BANNED = 2;
  private static final int MAX_UNSHARED = 10_000;

  /** A ban that began in an outage, and so is in this node's memory alone. */
  private record Unshared(Charge receipt, long end) {}

  final Counter check;

  private final String name;
  private final Time time;
  private final BoundedMap<Unshared> unshared = new BoundedMap<>(MAX_UNSHARED);

  BanList(String rule, String name, Time time) {
    this.name = name;
    this.time = time;
    this.check = Counters.hidden(rule, name, Limit.of(BANNED - 1, BanSettings.LONGEST));
  }

  Charge check(Store store, String client) {
    if (!unshared.isEmpty()) {
      share(store, client);
      // And one other, or the bans of clients who never return would stay local.
      if (!store.isDown()) {
        unshared.anyKey().ifPresent(other -> share(store, other));
      }
    }
    return new Charge(check, client, 0);
  }

  /** A charge that bans, and that fits only a client who is not banned. */
  Charge ban(String client, Duration length) {
    return new Charge(
        Counters.hidden(check.rule(), name, Limit.of(BANNED, length)), client, BANNED);
  }

  /** The first charge is the ban. */
  boolean impose(Store store, Charge... charges) {
    Charge ban = charges[0];
    if (!store.charge(charges)) {
      return false;
    }
    if (ban.isShare()) {
      unshared.put(ban.client(), new Unshared(ban, time.steady() + ban.resetIn()), ban.address());
    }
    return true;
  }

  void lift(Store store, String client) {
    forget(store, client);
    Refunds.giveBack(store, check, client, BANNED);
  }

  /** Takes a ban out of this node's memory, and returns the milliseconds that were left of it. */
  private long forget(Store store, String client) {
    Unshared ban = unshared.remove(client);
    if (ban == null) {
      return 0;
    }
    store.refund(ban.receipt);
    return (ban.end - time.steady()) / 1000;
  }

  /** Moves a ban to the shared store, if that answers. */
  private void share(Store store, String client) {
    Unshared local = unshared.get(client);
    if (local == null) {
      return;
    }
    // The check comes first, since a shorter window would cut a longer ban that is there.
    var known = new Charge(check, client, 0);
    boolean isFree = store.charge(known);
    long millis = known.isShare() ? 0 : forget(store, client);
    if (isFree && millis > 0) {
      impose(store, ban(client, Duration.ofMillis(millis)).from(local.receipt.address()));
    }
  }
}
