package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore.Action;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Calls that share one run of the script, and the bytes that go there and back. Each key and each
 * counter is sent once, and consecutive calls that ask the same form a group, which is sent as one
 * call with their total cost. All numbers are big-endian.
 *
 * <pre>
 * there:  byte counters, then for each: byte kind, 5 doubles
 *         for each charge: byte action (+8 if its request's last), short key, byte counter,
 *                          double cost, double wait; for a refund 3 doubles of the receipt
 * back:   double now; for each charge: byte whether its request fit, 3 doubles of usage
 * </pre>
 */
final class ChargeBatch implements Batch<ChargeCall> {
  /** Keeps the time for which one run holds Redis to a millisecond or two. */
  static final int MOST_CHARGES = 255;

  /** So that the total cost fits a long. */
  private static final int LARGEST_GROUP = 4096;

  private static final byte SLIDING = 1;
  private static final byte SHORT_WINDOW = 2;
  private static final byte LONG_WINDOW = 3;
  private static final byte BUCKET = 4;
  private static final int LAST = 8;

  private static final int COUNTER_BYTES = 41;
  private static final int MOST_CHARGE_BYTES = 44;
  private static final int USAGE_BYTES = 25;

  /** How far a guess at Redis's time may be ahead. A long window is longer than twice this. */
  private static final long CLOCK_SLACK = 30 * 60 * 1_000_000L;

  /** On Java 17 a record's own {@code equals} keeps its class loader alive after an undeploy. */
  private record Key(String client, String counter) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && client.equals(key.client) && counter.equals(key.counter);
    }

    @Override
    public int hashCode() {
      return 31 * client.hashCode() + counter.hashCode();
    }
  }

  private final String prefix;
  private final List<ChargeCall> calls = new ArrayList<>();
  private final List<List<ChargeCall>> groups = new ArrayList<>();
  private int charges;

  ChargeBatch(String prefix) {
    this.prefix = prefix;
  }

  @Override
  public List<ChargeCall> calls() {
    return calls;
  }

  @Override
  public boolean add(ChargeCall call) {
    if (calls.isEmpty()
        || calls.size() >= LARGEST_GROUP
        || !call.canJoin(calls.get(calls.size() - 1))) {
      if (charges > 0 && charges + call.charges.length > MOST_CHARGES) {
        return false;
      }
      charges += call.charges.length;
      groups.add(new ArrayList<>(1));
    }
    groups.get(groups.size() - 1).add(call);
    return calls.add(call);
  }

  /** Calendar windows are worked out around {@code now}. */
  @Override
  public ScriptRunner.Run encode(long now) {
    Map<Counter, Integer> counters = new LinkedHashMap<>();
    Map<Key, Integer> keyNumbers = new HashMap<>(2 * charges);
    List<byte[]> keys = new ArrayList<>(charges);
    ByteBuffer body = ByteBuffer.allocate(charges * MOST_CHARGE_BYTES);
    for (List<ChargeCall> group : groups) {
      ChargeCall call = group.get(0);
      for (int i = 0; i < call.charges.length; i++) {
        Charge charge = call.charges[i];
        String id = charge.counter().id();
        Integer key = keyNumbers.putIfAbsent(new Key(charge.client(), id), keys.size() + 1);
        if (key == null) {
          keys.add((prefix + "{" + charge.client() + "}:" + id).getBytes(UTF_8));
          key = keys.size();
        }
        int counter = counters.computeIfAbsent(charge.counter(), c -> counters.size() + 1);
        body.put((byte) (code(call.action) + (i == call.charges.length - 1 ? LAST : 0)));
        body.putShort(key.shortValue()).put((byte) counter);
        put(body, charge.cost() * group.size(), charge.longestWait());
        if (call.action == Action.REFUND) {
          long mark = charge.counter().limit().isBucket() ? charge.serial() : charge.lastExpiry();
          put(body, charge.isTaken() ? charge.at() : 0, charge.used(), mark);
        }
      }
    }
    ByteBuffer input = ByteBuffer.allocate(1 + counters.size() * COUNTER_BYTES + body.position());
    input.put((byte) counters.size());
    counters.keySet().forEach(counter -> describe(counter, now, input));
    input.put(body.flip());
    return new ScriptRunner.Run(
        keys, List.of(input.array()), !calls.isEmpty() && calls.get(0).isAsking);
  }

  private static int code(Action action) {
    return switch (action) {
      case TAKE -> 0;
      case READ -> 1;
      case REFUND -> 2;
    };
  }

  private static void describe(Counter counter, long now, ByteBuffer out) {
    Limit limit = counter.limit();
    long period = limit.periodMicros();
    if (limit.isBucket()) {
      put(out.put(BUCKET), limit.capacity(), period, limit.count(), counter.bucketLife(), 0);
    } else if (counter.isLongWindow()) {
      long from = now - CLOCK_SLACK;
      long first = counter.expiry(from);
      long second = counter.expiry(first);
      put(out.put(LONG_WINDOW), limit.capacity(), from, first, second, counter.expiry(second));
    } else if (counter.isFixed()) {
      put(out.put(SHORT_WINDOW), limit.capacity(), period, counter.expiry(now), 0, 0);
    } else {
      put(out.put(SLIDING), limit.capacity(), period, counter.grain(), counter.life(), 0);
    }
  }

  private static void put(ByteBuffer out, long... numbers) {
    for (long number : numbers) {
      out.putDouble((double) number);
    }
  }

  @Override
  public int replyBytes() {
    return Double.BYTES + charges * USAGE_BYTES;
  }

  @Override
  public void read(
      Object reply, LongConsumer clock, Consumer<ChargeCall> decided, Consumer<ChargeCall> again) {
    ByteBuffer in = ByteBuffer.wrap((byte[]) reply);
    long now = (long) in.getDouble();
    clock.accept(now);
    if (!in.hasRemaining()) {
      calls.forEach(again); // The guess at the time was too far off.
      return;
    }
    for (List<ChargeCall> group : groups) {
      int start = in.position();
      for (int i = 0; i < group.size(); i++) {
        ChargeCall call = group.get(i);
        report(call, in.position(start), now, group.size() - 1 - i);
        // Where the total did not fit, some of its parts still may.
        call.mustGoAlone = !call.fit && group.size() > 1;
        (call.mustGoAlone ? again : decided).accept(call);
      }
    }
  }

  /** {@code later} calls follow this one in its group, and their permits are not reported to it. */
  private static void report(ChargeCall call, ByteBuffer in, long now, int later) {
    for (Charge charge : call.charges) {
      call.fit = in.get() == 1;
      boolean taken = call.fit && call.action == Action.TAKE && charge.cost() > 0;
      long others = taken ? later * charge.cost() : 0;
      long used = (long) in.getDouble() - others;
      long first = (long) in.getDouble();
      long second = (long) in.getDouble();
      if (charge.counter().limit().isBucket()) {
        charge.reportBucket(
            now, taken, used, first, Math.floorMod(second - others, Charge.SERIALS));
      } else {
        charge.reportWindow(now, taken, used, first, Math.max(now, Math.min(first, second)));
      }
    }
  }
}
