package dev.weir.rule.internal;

/** Checks of a setting's value. A reason never quotes the value, which may be a secret. */
public final class Preconditions {
  private Preconditions() {}

  /** Throws an {@link IllegalArgumentException} unless the value is right. */
  public static void require(boolean isRight, String reason) {
    forbid(!isRight, reason);
  }

  /** Throws an {@link IllegalArgumentException} if the value is wrong. */
  public static void forbid(boolean isWrong, String reason) {
    if (isWrong) {
      throw new IllegalArgumentException(reason);
    }
  }
}
