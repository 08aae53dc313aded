package dev.weir.store.internal;

import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import dev.weir.store.Counter;
import java.time.ZoneOffset;

/** Makes the counters that a rule has beside its limits. Their ids are part of a store's keys. */
public final class Counters {
  /** The name of the {@link #hidden} counter of requests that are about to end. */
  public static final String FINISHING = "finishing";

  private Counters() {}

  /** A counter that no header describes, and that each node keeps by itself in an outage. */
  public static Counter hidden(String rule, String name, Limit limit) {
    return new Counter(
        rule + ":" + name, rule, limit, ZoneOffset.UTC, OnStoreFailure.local(), true);
  }

  /** A hidden counter that belongs to another, and has its time zone. */
  public static Counter companion(Counter of, String name, Limit limit) {
    return new Counter(id(of, name), of.rule(), limit, of.zone(), OnStoreFailure.local(), true);
  }

  /** The same limit, with a usage of its own. */
  public static Counter separate(Counter of, String name) {
    return new Counter(
        id(of, name), of.rule(), of.limit(), of.zone(), of.onFailure(), of.isHidden());
  }

  /** The same usage, counted without refusing. */
  public static Counter unlimited(Counter of) {
    return new Counter(of.id(), of.rule(), of.limit().widest(), of.zone(), of.onFailure(), true);
  }

  private static String id(Counter of, String name) {
    return of.rule() + ":" + name + "-" + of.limit().shape();
  }
}
