package dev.weir.rule.internal;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * When a rule bans a client.
 *
 * @param lengths of the first ban, the second and so on; none where only Java code and the console
 *     ban
 * @param after the refusals that bring a ban
 */
public record BanSettings(List<Duration> lengths, int after) {
  public static final Duration LONGEST = Duration.ofDays(3650);

  /** A WebSocket client is warned some times first, and one that goes on does not get away. */
  private static final BanSettings FOR_MESSAGES =
      new BanSettings(
          List.of(Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1)), 10);

  /** From the keys as they were given, or null and 0. Null for a rule that looks for no bans. */
  public static @Nullable BanSettings of(
      @Nullable List<Duration> lengths, int after, boolean isForMessages) {
    if (isForMessages) {
      return new BanSettings(
          Objects.requireNonNullElse(lengths, FOR_MESSAGES.lengths),
          after > 0 ? after : FOR_MESSAGES.after);
    }
    return lengths == null ? null : new BanSettings(lengths, Math.max(1, after));
  }

  /** Returns the length in whole milliseconds, or fails if no ban can have it. */
  public static Duration checked(Duration length) {
    if (length.compareTo(Duration.ofMillis(1)) < 0 || length.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("a ban lasts from 1ms to ten years");
    }
    return Duration.ofMillis(length.toMillis());
  }
}
