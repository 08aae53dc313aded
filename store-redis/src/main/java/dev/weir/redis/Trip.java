package dev.weir.redis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Calls that go to one server and back together. With none, it is a heartbeat. */
final class Trip {
  private final List<Batch> batches;
  private final Link.Replies replies;

  /** Sends the calls. {@code now} is a guess at Redis's time. */
  Trip(List<Call> calls, Link link, String prefix, long now) {
    this.batches = calls.isEmpty() ? List.of(new Batch()) : batches(calls);
    this.replies = send(link, prefix, now);
  }

  /**
   * One for each slot. A call that has been on a detour goes alone, so that it holds up no other.
   */
  private static List<Batch> batches(List<Call> calls) {
    List<Batch> batches = new ArrayList<>(1);
    Map<Integer, Batch> open = new HashMap<>();
    for (Call call : calls) {
      if (call.answer.isDone()) {
        continue; // Its caller has given up.
      }
      Batch batch = call.detours > 0 ? null : open.get(call.slot);
      if (batch == null || !batch.add(call)) {
        batch = new Batch();
        batch.add(call);
        batches.add(batch);
        open.put(call.detours > 0 ? -1 : call.slot, batch);
      }
    }
    return batches;
  }

  private Link.Replies send(Link link, String prefix, long now) {
    try {
      List<Link.Run> runs = new ArrayList<>(batches.size());
      for (Batch batch : batches) {
        runs.add(batch.encode(prefix, now));
      }
      return link.send(runs);
    } catch (RuntimeException e) {
      return () -> {
        throw e;
      };
    }
  }

  boolean endsWithin(int millis) {
    return replies.arriveWithin(millis);
  }

  /**
   * Waits for the replies, and returns the calls that Redis has decided, not yet woken.
   *
   * @param clock is told Redis's time
   * @param again takes each call that Redis wants again
   * @param failed takes each call that Redis did not run, or whose answer was lost
   */
  List<Call> end(
      LongConsumer clock, Consumer<Call> again, BiConsumer<Call, RuntimeException> failed) {
    List<Call> decided = new ArrayList<>();
    try {
      List<Object> all = replies.get();
      for (int i = 0; i < batches.size(); i++) {
        Batch batch = batches.get(i);
        if (all.get(i) instanceof RuntimeException failure) {
          batch.calls().forEach(call -> failed.accept(call, failure));
        } else {
          byte[] reply = (byte[]) all.get(i);
          clock.accept(Batch.time(reply));
          batch.read(reply, decided::add, again);
        }
      }
      return decided;
    } catch (RuntimeException e) {
      batches.forEach(batch -> batch.calls().forEach(call -> failed.accept(call, e)));
      return List.of();
    }
  }
}
