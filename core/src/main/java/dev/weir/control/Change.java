package dev.weir.control;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An override: one setting that an operator has changed.
 *
 * @param key as {@code rules.api.limit}, or {@link Control#MASTER_SWITCH}
 * @param who made it
 * @param until when it runs out; null if it holds until it is undone
 */
public record Change(String key, String value, String who, Instant since, @Nullable Instant until) {
  @Override
  public String toString() {
    return key + " = " + value + ", by " + who + (until == null ? "" : ", until " + until);
  }
}
