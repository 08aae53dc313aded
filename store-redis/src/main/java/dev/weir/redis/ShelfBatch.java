package dev.weir.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** One call to a shelf, or several in a row that get the same value, as a hot URL's callers do. */
final class ShelfBatch implements Batch<ShelfCall<?>> {
  /** The keys after these are for the users of values, which a shelf need not have. */
  private static final int KEYS_OF_VALUES = 3;

  private final List<byte[]> keys;
  private final List<ShelfCall<?>> calls = new ArrayList<>(1);

  ShelfBatch(List<byte[]> keys) {
    this.keys = keys;
  }

  @Override
  public List<ShelfCall<?>> calls() {
    return calls;
  }

  @Override
  public boolean add(ShelfCall<?> call) {
    boolean joins =
        calls.isEmpty() || (call.keyToGet != null && call.keyToGet.equals(calls.get(0).keyToGet));
    return joins && calls.add(call);
  }

  @Override
  public ScriptRunner.Run encode(long now) {
    if (calls.isEmpty()) {
      return new ScriptRunner.Run(List.of(), List.of(), false);
    }
    ShelfCall<?> call = calls.get(0);
    // While a slot moves, Redis runs a script only if all of its keys exist.
    boolean isWithoutUsers = call.keyToGet != null || call.hasMetMissingKeys;
    return new ScriptRunner.Run(
        isWithoutUsers ? keys.subList(0, KEYS_OF_VALUES) : keys, call.arguments, call.isAsking);
  }

  @Override
  public void read(
      Object reply,
      LongConsumer clock,
      Consumer<ShelfCall<?>> decided,
      Consumer<ShelfCall<?>> again) {
    for (ShelfCall<?> call : calls) {
      call.reply = (List<?>) reply;
      decided.accept(call);
    }
  }
}
