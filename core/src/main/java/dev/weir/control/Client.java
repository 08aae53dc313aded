package dev.weir.control;

import dev.weir.ban.Bans;
import dev.weir.engine.CompiledRule;
import dev.weir.engine.LiveRule;
import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import dev.weir.store.StoreException;
import dev.weir.store.internal.Refunds;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client of one rule, over all nodes that share the store. While that does not answer, every
 * method but {@link #ban} and {@link #bannedFor} throws a {@link StoreException}.
 */
public final class Client {
  private final LiveRule rule;
  private final @Nullable String plan;
  private final String key;
  private final String label;
  private final Store store;

  /** Internal: applications call {@code weir.rule(name).client(key)}. */
  public Client(LiveRule rule, @Nullable String plan, String key, String label) {
    this.rule = rule;
    this.plan = plan;
    this.key = key;
    this.label = label;
    this.store = rule.compiled().services().store();
  }

  /** This client under a plan, whose limits {@link #usage} then reports. */
  public Client plan(String plan) {
    return new Client(rule, plan, key, label);
  }

  /** An id that is stable for as long as this node runs, and does not reveal the key. */
  public String id() {
    return rule.compiled().services().pseudonym(key);
  }

  /** The usage of each limit. Reading it charges nothing. */
  public List<Usage> usage() {
    return counters().stream()
        .map(counter -> Refunds.read(store, counter, key))
        .map(
            read ->
                new Usage(
                    read.counter().limit(),
                    read.used(),
                    read.remaining(),
                    duration(read.resetIn())))
        .toList();
  }

  /** Gives back up to so many permits to each limit, the newest first. */
  public void giveBack(long permits) {
    if (permits < 0) {
      throw new IllegalArgumentException("permits cannot be negative: " + permits);
    }
    counters().forEach(counter -> Refunds.giveBack(store, counter, key, permits));
  }

  /** Resets the usage to zero, under every plan. A ban stays. */
  public void reset() {
    for (Counter counter : rule.compiled().plans().counters()) {
      Refunds.giveBack(store, counter, key, Limit.MAX_COUNT);
      Counter unconfirmed = rule.compiled().unconfirmed(counter);
      if (unconfirmed != null) {
        Refunds.giveBack(store, unconfirmed, key, Limit.MAX_COUNT);
      }
    }
  }

  /** What is left of a ban; zero if there is none. */
  public Duration bannedFor() {
    Bans bans = rule.compiled().bans();
    if (bans == null) {
      return Duration.ZERO;
    }
    Charge[] checks = bans.checks(store, key);
    store.charge(checks);
    return duration(Bans.left(checks));
  }

  /**
   * Refuses the client for this long from now.
   *
   * @throws IllegalStateException if the rule has no {@code ban}, and so looks for none
   */
  public void ban(Duration length) {
    CompiledRule compiled = rule.compiled();
    Bans bans = compiled.bans();
    if (bans == null) {
      throw new IllegalStateException(
          compiled.rule().title()
              + " looks for no bans. Give it the key ban, which may be manual.");
    }
    bans.ban(store, key, length);
    rule.stats().banned(length, label);
  }

  /** Lifts any ban and forgets the client's offences. Its usage stays: see {@link #reset}. */
  public void unban() {
    Bans bans = rule.compiled().bans();
    if (bans != null) {
      bans.unban(store, key);
    }
  }

  private List<Counter> counters() {
    return rule.compiled().plans().of(plan).counters();
  }

  private static Duration duration(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }

  /** An address or a user's name where a request gave one; any other key is shown as a hash. */
  @Override
  public String toString() {
    return label;
  }
}
