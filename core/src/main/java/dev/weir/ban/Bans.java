package dev.weir.ban;

import dev.weir.rule.BanSettings;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Refunds;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rule's bans. A ban is a window as long as itself that holds two permits, and the check is a
 * read under a limit of one. So it travels in a request's one store call, and it is kept through
 * floods and outages as any exhausted client is.
 */
public final class Bans {
  private static final int BANNED = 2;
  private static final Duration SHORTEST_MEMORY = Duration.ofMinutes(1);
  private static final Duration DAY = Duration.ofDays(1);

  /** A request that has not ended after this long is taken to have counted. */
  private static final Duration LONGEST_LOAN = Duration.ofMinutes(10);

  private static final int MOST_UNSHARED = 10_000;

  private final String rule;
  private final BanSettings settings;
  private final Time time;
  private final Counter check;
  private final Counter strikes;
  private final Counter offences;
  private final Counter loans;

  /** When the bans end that began in an outage, and that the shared store has yet to hear of. */
  private final Map<String, Long> unshared;

  /** {@code period} is the longest of the rule's limits. */
  public Bans(
      String rule, BanSettings settings, Duration period, Time time, @Nullable Bans before) {
    this.rule = rule;
    this.settings = settings;
    this.time = time;
    this.unshared = before == null ? new ConcurrentHashMap<>() : before.unshared;
    this.check = Counter.hidden(rule, "ban", Limit.of(BANNED - 1, BanSettings.LONGEST));
    this.strikes = tally("strikes", max(SHORTEST_MEMORY, period.compareTo(DAY) < 0 ? period : DAY));
    this.offences =
        tally("offences", settings.lengths().stream().reduce(Duration.ZERO, Bans::max).plus(DAY));
    this.loans = tally("loans", LONGEST_LOAN);
  }

  private static Duration max(Duration one, Duration other) {
    return Collections.max(List.of(one, other));
  }

  private Counter tally(String name, Duration memory) {
    return Counter.hidden(rule, name, Limit.of(Limit.MAX_COUNT, memory));
  }

  public Stream<Counter> counters() {
    return Stream.of(check);
  }

  public boolean areAutomatic() {
    return !settings.lengths().isEmpty();
  }

  /** A charge that takes nothing, and that does not fit while the client is banned. */
  public Charge check(Store store, String client) {
    if (!unshared.isEmpty()) {
      share(store, client);
    }
    return new Charge(check, client, 0);
  }

  /** Taken beside permits that may come back, so that a refusal for those alone is no strike. */
  public Charge loan(String client, long cost) {
    return new Charge(loans, client, cost);
  }

  /** Counts a refusal, and returns the ban that it brings: its length in microseconds, or 0. */
  public long strike(Store store, String client) {
    var earlier = new Charge(offences, client, 0);
    if (settings.after() > 1 || settings.lengths().size() > 1) {
      var strike = new Charge(strikes, client, settings.after() > 1 ? 1 : 0);
      if (!store.charge(new Charge(check, client, 0), strike, earlier)
          || (settings.after() > 1 && strike.used() < settings.after())) {
        return 0;
      }
    }
    List<Duration> lengths = settings.lengths();
    Charge ban = ban(client, lengths.get((int) Math.min(earlier.used(), lengths.size() - 1)));
    // Of parallel refusals, the ban fits only the first, so only that one escalates.
    if (!impose(store, ban, new Charge(offences, client, lengths.size() > 1 ? 1 : 0))) {
      return 0;
    }
    if (settings.after() > 1) {
      try {
        Refunds.giveBack(store, strikes, client, Limit.MAX_COUNT);
      } catch (StoreException e) {
        // The strikes then run out by themselves.
      }
    }
    return ban.resetIn();
  }

  /** Bans for this long from now, in the place of any other ban. */
  public void ban(Store store, String client, Duration length) {
    Charge ban = ban(client, BanSettings.checked(length));
    if (!store.isDown()) {
      Refunds.giveBack(store, check, client, BANNED);
    }
    if (!impose(store, ban) && ban.isUnavailable()) {
      throw new StoreException("the rule has max-keys banned clients, and no room for another");
    }
  }

  /** Lifts the ban, and forgets what would bring or lengthen the next. */
  public void unban(Store store, String client) {
    for (Counter counter : List.of(check, strikes, offences)) {
      Refunds.giveBack(store, counter, client, Limit.MAX_COUNT);
    }
    unshared.remove(client);
  }

  private Charge ban(String client, Duration length) {
    return new Charge(Counter.hidden(rule, "ban", Limit.of(BANNED, length)), client, BANNED);
  }

  /** The first charge is the ban. */
  private boolean impose(Store store, Charge... charges) {
    Charge ban = charges[0];
    if (!store.charge(charges)) {
      return false;
    }
    if (ban.isShare() && unshared.size() < MOST_UNSHARED) {
      unshared.put(ban.client(), time.steady() + ban.resetIn());
    }
    return true;
  }

  /** Hands over this client's ban, and one more, so that the bans of silent clients follow. */
  private void share(Store store, String client) {
    if (!store.isDown()) {
      shareOne(store, client);
      unshared.keySet().stream().findAny().ifPresent(other -> shareOne(store, other));
    }
  }

  private void shareOne(Store store, String client) {
    Long end = unshared.remove(client);
    long millis = end == null ? 0 : (end - time.steady()) / 1000;
    if (end == null || millis <= 0) {
      return;
    }
    // The check comes first, since a shorter window would cut a longer ban that is there.
    var known = new Charge(check, client, 0);
    Charge ban = ban(client, Duration.ofMillis(millis));
    if (store.charge(known) && !known.isShare()) {
      store.charge(ban);
    }
    if (known.isShare() || ban.isShare()) {
      unshared.put(client, end);
    }
  }
}
