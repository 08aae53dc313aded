package dev.weir.redis;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One use of a shelf. */
final class ShelfCall<T extends @Nullable Object> extends ScriptCall<T> {
  final List<byte[]> arguments;

  /** The key, if all that the call does is to get its value. */
  final @Nullable String keyToGet;

  /** What the script has returned. */
  List<?> reply = List.of();

  private final Function<List<?>, T> reader;

  ShelfCall(
      int slot, List<byte[]> arguments, @Nullable String keyToGet, Function<List<?>, T> reader) {
    super(slot);
    this.arguments = arguments;
    this.keyToGet = keyToGet;
    this.reader = reader;
  }

  @Override
  boolean mayBeLarge() {
    return true;
  }

  @Override
  void complete() {
    try {
      answer.complete(reader.apply(reply));
    } catch (RuntimeException e) {
      answer.completeExceptionally(e);
    }
  }
}
