package dev.weir.rule;

import org.jspecify.annotations.Nullable;

/**
 * Internal: a value that a setting cannot take. The reason never quotes the value, which may be a
 * secret; whoever knows where the value came from decides what is shown.
 */
public final class BadValue extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String key;
  private final @Nullable String meant;

  private BadValue(String reason, @Nullable String key, @Nullable String meant) {
    super(reason);
    this.key = key;
    this.meant = meant;
  }

  /** With what was probably meant, which may repeat parts of the value. */
  public static BadValue meaning(String reason, @Nullable String meant) {
    return new BadValue(reason, null, meant);
  }

  /** For a rule key that does not go with the rest of its rule. */
  static BadValue ofKey(String key, String reason) {
    return new BadValue(reason, key, null);
  }

  public @Nullable String key() {
    return key;
  }

  public @Nullable String meant() {
    return meant;
  }
}
