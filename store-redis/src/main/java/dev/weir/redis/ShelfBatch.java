package dev.weir.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** One call to a shelf, or several in a row that get the same value, as a hot URL's callers do. */
final class ShelfBatch implements Batch<ShelfCall<?>> {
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
    return calls.isEmpty()
        ? new ScriptRunner.Run(List.of(), List.of(), false)
        : new ScriptRunner.Run(keys, calls.get(0).arguments, calls.get(0).isAsking);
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
