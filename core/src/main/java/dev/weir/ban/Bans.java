package dev.weir.ban;

import dev.weir.rule.Limit;
import dev.weir.rule.internal.BanSettings;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import dev.weir.store.internal.Counters;
import dev.weir.store.internal.Refunds;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule's bans. Each refusal is a <i>strike</i>, and enough strikes bring a ban. Each ban is an
 * <i>offence</i>, which makes the next one longer. An operator can also ban by hand.
 */
public final class Bans {
  private static final Duration MIN_STRIKE_WINDOW = Duration.ofMinutes(1);
  private static final Duration DAY = Duration.ofDays(1);

  private final String rule;
  private final BanSettings settings;

  // Two lists, or a refusal that races with an operator would cut the operator's ban short.
  private final BanList automatic;
  private final BanList manual;

  private final Counter strikes;
  private final Counter offences;

  /** {@code period} is the longest of the rule's limits. */
  public Bans(
      String rule, BanSettings settings, Duration period, Time time, @Nullable Bans before) {
    this.rule = rule;
    this.settings = settings;
    automatic = before != null ? before.automatic : new BanList(rule, "ban", time);
    manual = before != null ? before.manual : new BanList(rule, "manual-ban", time);
    strikes = tally("strikes", max(MIN_STRIKE_WINDOW, period.compareTo(DAY) < 0 ? period : DAY));
    offences =
        tally("offences", settings.lengths().stream().reduce(Duration.ZERO, Bans::max).plus(DAY));
  }

  private static Duration max(Duration one, Duration other) {
    return Collections.max(List.of(one, other));
  }

  private Counter tally(String name, Duration window) {
    return Counters.hidden(rule, name, Limit.of(Limit.MAX_COUNT, window));
  }

  public Stream<Counter> counters() {
    return Stream.of(automatic.check, manual.check);
  }

  public boolean areAutomatic() {
    return !settings.lengths().isEmpty();
  }

  /** Charges that take nothing, and that do not all fit while the client is banned. */
  public Charge[] checks(Store store, String client) {
    return new Charge[] {automatic.check(store, client), manual.check(store, client)};
  }

  /** What is left of a ban, by checks that the store has answered; 0 if there is none. */
  public static long left(Charge[] checks) {
    return Math.max(checks[0].retryIn(), checks[1].retryIn());
  }

  /** Counts a refusal, and returns the ban that it brings: its length in microseconds, or 0. */
  public long strike(Store store, String client, @Nullable String address) {
    var earlier = new Charge(offences, client, 0);
    if (settings.after() > 1 || settings.lengths().size() > 1) {
      var strike = new Charge(strikes, client, settings.after() > 1 ? 1 : 0).from(address);
      if (!store.charge(automatic.check(store, client), strike, earlier)
          || (settings.after() > 1 && strike.used() < settings.after())) {
        return 0;
      }
    }
    List<Duration> lengths = settings.lengths();
    Duration length = lengths.get((int) Math.min(earlier.used(), lengths.size() - 1));
    Charge ban = automatic.ban(client, length).from(address);
    Charge offence = new Charge(offences, client, lengths.size() > 1 ? 1 : 0).from(address);
    // Of parallel refusals, the ban fits only the first, so only that one escalates.
    if (!automatic.impose(store, ban, offence)) {
      return 0;
    }
    if (settings.after() > 1) {
      tryTo(() -> Refunds.giveBack(store, strikes, client, Limit.MAX_COUNT));
    }
    return TimeUnit.MICROSECONDS.convert(length);
  }

  /** Bans for this long from now, in the place of any other ban. */
  public void ban(Store store, String client, Duration length) {
    Charge ban = manual.ban(client, BanSettings.checked(length));
    boolean isLifted = tryTo(() -> manual.lift(store, client));
    if (!manual.impose(store, ban) && (ban.isUnavailable() || !isLifted)) {
      throw new StoreException(
          ban.isUnavailable()
              ? "the rule has max-keys banned clients, and no room for another"
              : "the client's ban cannot be changed while Weir's store does not answer");
    }
    tryTo(() -> automatic.lift(store, client));
  }

  /** Runs a refund that may be skipped in an outage, and returns whether it worked. */
  private static boolean tryTo(Runnable giveBack) {
    try {
      giveBack.run();
      return true;
    } catch (StoreException e) {
      return false;
    }
  }

  /** Lifts the ban, and forgets what would bring or lengthen the next. */
  public void unban(Store store, String client) {
    Refunds.giveBack(store, strikes, client, Limit.MAX_COUNT);
    Refunds.giveBack(store, offences, client, Limit.MAX_COUNT);
    automatic.lift(store, client);
    manual.lift(store, client);
  }
}
