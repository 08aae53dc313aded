package dev.weir.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.config.OverrideText;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * An override: one setting that an operator has changed.
 *
 * @param key as {@code rules.api.limit}, or {@link Control#MASTER_SWITCH}
 * @param who made it
 * @param until when it runs out; null if it holds until it is undone
 */
public record Change(String key, String value, String who, Instant since, @Nullable Instant until) {
  /** How it is stored: the value, who, since and until, on a line each. Later lines are ignored. */
  byte[] encode() {
    return String.join("\n", value, who, since.toString(), until == null ? "" : until.toString())
        .getBytes(UTF_8);
  }

  /** Null for a damaged one. */
  static @Nullable Change decode(String key, byte[] stored) {
    String[] lines = new String(stored, UTF_8).split("\n", -1);
    try {
      return lines.length < 4 || !isSound(key, lines[0], lines[1])
          ? null
          : new Change(
              key,
              lines[0],
              lines[1],
              Instant.parse(lines[2]),
              lines[3].isEmpty() ? null : Instant.parse(lines[3]));
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** No node writes what could forge a log line, or another value for the master switch. */
  private static boolean isSound(String key, String value, String who) {
    return (key + value + who).chars().noneMatch(Character::isISOControl)
        && (!key.equals(Control.MASTER_SWITCH) || value.equals("degrade"));
  }

  /** The rule that it changes; null for the master switch. */
  @Nullable String rule() {
    return key.equals(Control.MASTER_SWITCH) ? null : OverrideText.rule(key);
  }

  /** Not {@code equals}: on Java 17, a record's own holds the application's class loader. */
  boolean isSameAs(@Nullable Change other) {
    return other != null && since.equals(other.since) && toString().equals(other.toString());
  }

  boolean isOver(Instant now) {
    return until != null && !now.isBefore(until);
  }

  @Override
  public String toString() {
    return key + " = " + value + ", by " + who + (until == null ? "" : ", until " + until);
  }
}
