package dev.weir.redis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Calls that go to one server and back together. With none, it is a heartbeat. */
final class RoundTrip<C extends ScriptCall<?>> {
  private final List<Batch<C>> batches;
  private final ScriptRunner.Replies replies;

  /** Sends the calls. {@code now} is a guess at Redis's time. */
  RoundTrip(List<C> calls, Supplier<Batch<C>> empty, ScriptRunner runner, long now) {
    this.batches = calls.isEmpty() ? List.of(empty.get()) : batches(calls, empty);
    this.replies = send(runner, now);
  }

  /** A batch for each slot. A call that is being retried gets its own, so it holds up no other. */
  private static <C extends ScriptCall<?>> List<Batch<C>> batches(
      List<C> calls, Supplier<Batch<C>> empty) {
    List<Batch<C>> batches = new ArrayList<>(1);
    Map<Integer, Batch<C>> open = new HashMap<>();
    for (C call : calls) {
      if (call.answer.isDone()) {
        continue; // Its caller has given up.
      }
      Batch<C> batch = call.retries > 0 ? null : open.get(call.slot);
      if (batch == null || !batch.add(call)) {
        batch = empty.get();
        batch.add(call);
        batches.add(batch);
        open.put(call.retries > 0 ? -1 : call.slot, batch);
      }
    }
    return batches;
  }

  private ScriptRunner.Replies send(ScriptRunner runner, long now) {
    try {
      List<ScriptRunner.Run> runs = new ArrayList<>(batches.size());
      for (Batch<C> batch : batches) {
        runs.add(batch.encode(now));
      }
      return runner.send(runs);
    } catch (RuntimeException e) {
      return () -> {
        throw e;
      };
    }
  }

  Stream<C> calls() {
    return batches.stream().flatMap(batch -> batch.calls().stream());
  }

  /** For a single call: whether {@link #end} would not wait, after this long at most. */
  boolean endsWithin(int millis) {
    return batches.size() == 1 && replies.arriveWithin(millis, batches.get(0).replyBytes());
  }

  /**
   * Waits for the replies, and returns the calls that Redis has decided, not yet completed.
   *
   * @param clock is told Redis's time
   * @param again takes each call that must be sent again
   * @param failed takes each call that Redis did not run, or whose answer was lost
   */
  List<C> end(LongConsumer clock, Consumer<C> again, BiConsumer<C, RuntimeException> failed) {
    List<C> decided = new ArrayList<>();
    try {
      List<Object> all = replies.get();
      for (int i = 0; i < batches.size(); i++) {
        Batch<C> batch = batches.get(i);
        if (all.get(i) instanceof RuntimeException failure) {
          batch.calls().forEach(call -> failed.accept(call, failure));
        } else {
          batch.read(all.get(i), clock, decided::add, again);
        }
      }
      return decided;
    } catch (RuntimeException e) {
      calls().forEach(call -> failed.accept(call, e));
      return List.of();
    }
  }
}
