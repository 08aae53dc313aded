package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.forbid;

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

  /** The default for {@code messages}: ten refusals come first, and each ban is longer. */
  private static final BanSettings FOR_MESSAGES =
      new BanSettings(
          List.of(Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1)), 10);

  /** Takes null and 0 for keys that were not given. Returns null for a rule without bans. */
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
    forbid(
        length.compareTo(Duration.ofMillis(1)) < 0 || length.compareTo(LONGEST) > 0,
        "a ban lasts from 1ms to ten years");
    return Duration.ofMillis(length.toMillis());
  }
}
