package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.concurrency.Bulkhead;
import dev.weir.concurrency.Leases;
import dev.weir.load.Shedder;
import dev.weir.rate.Bandwidth;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Overload;
import dev.weir.store.Counter;
import dev.weir.wait.Waiting;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule's state on this node. Each part is null where the rule does without it. */
final class Protections {
  final Overload overload;
  final Waiting.Queue queue;
  final @Nullable Shedder shedder;
  final @Nullable Leases leases;
  final @Nullable Bulkhead bulkhead;
  final @Nullable Breaker breaker;
  final @Nullable Bandwidth bandwidth;

  Protections(String rule, Overload overload, OnStoreFailure onFailure, Services services) {
    this.overload = overload;
    Waiting waiting = services.waiting;
    queue = waiting.new Queue();
    shedder = overload.shedAbove() == 0 ? null : services.load().above(overload.shedAbove());
    int perClient = overload.concurrencyPerClient();
    leases =
        perClient == 0
            ? null
            : new Leases(rule, perClient, onFailure, services.store, services.renewer);
    int slots = overload.concurrency();
    bulkhead =
        slots == 0
            ? null
            : slots == Overload.AUTO ? Bulkhead.auto(waiting) : Bulkhead.of(slots, waiting);
    breaker =
        overload.breaker() == null ? null : new Breaker(rule, overload.breaker(), services.time);
    bandwidth =
        overload.bandwidth() == 0
            ? null
            : new Bandwidth(rule, overload.bandwidth(), services.store, waiting);
  }

  /** Whether a request holds any of these until its end. */
  boolean areHeld() {
    return leases != null || bulkhead != null || breaker != null;
  }

  Stream<Counter> counters() {
    return Stream.concat(
        Stream.ofNullable(leases).map(Leases::counter),
        Stream.ofNullable(bandwidth).map(Bandwidth::counter));
  }
}
