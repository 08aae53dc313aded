package dev.weir.rule.internal;

import org.jspecify.annotations.Nullable;

/**
 * A value that a setting cannot take. The reason never quotes the value, which may be a secret; the
 * caller that knows the setting adds its place, and what may be shown of the value.
 */
public final class InvalidValueException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String key;
  private final @Nullable String meant;

  private InvalidValueException(String reason, @Nullable String key, @Nullable String meant) {
    super(reason);
    this.key = key;
    this.meant = meant;
  }

  /** With a suggestion of what was meant, which may repeat parts of the value. */
  public static InvalidValueException suggesting(String reason, @Nullable String meant) {
    return new InvalidValueException(reason, null, meant);
  }

  /** For a rule key that does not go with the rest of its rule. */
  public static InvalidValueException ofKey(String key, String reason) {
    return new InvalidValueException(reason, key, null);
  }

  public @Nullable String key() {
    return key;
  }

  public @Nullable String meant() {
    return meant;
  }
}
