package dev.weir.http;

import org.jspecify.annotations.Nullable;

/**
 * Reads a value from a request, for {@code by: class:FQN} and for conditions. An implementation
 * needs a public constructor without arguments, and is called from many threads.
 */
@FunctionalInterface
public interface RequestSource {

  /** The value, or null where the request has none. A source that throws has none. */
  @Nullable String read(Request request);
}
