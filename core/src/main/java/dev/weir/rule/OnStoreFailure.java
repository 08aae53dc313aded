package dev.weir.rule;

import static dev.weir.rule.internal.Preconditions.forbid;

/**
 * What becomes of a request that a shared store does not decide in time.
 *
 * @param percent the share of each limit that this node allows, where it counts by itself
 */
public record OnStoreFailure(Action action, int percent) {

  /** The three answers. */
  public enum Action {
    LOCAL,
    ALLOW,
    DENY
  }

  public OnStoreFailure {
    forbid(percent < 1 || percent > 100, "a share is from 1% to 100%");
  }

  /** Each node allows the whole limit, counted in its own memory. */
  public static OnStoreFailure local() {
    return local(100);
  }

  /** Each node allows this share of the limit, counted in its own memory. */
  public static OnStoreFailure local(int percent) {
    return new OnStoreFailure(Action.LOCAL, percent);
  }

  /** The request passes uncounted. */
  public static OnStoreFailure allow() {
    return new OnStoreFailure(Action.ALLOW, 100);
  }

  /** The request is refused with a 503. */
  public static OnStoreFailure deny() {
    return new OnStoreFailure(Action.DENY, 100);
  }

  /** The setting as a rules file would give it. */
  @Override
  public String toString() {
    return switch (action) {
      case LOCAL -> percent == 100 ? "local" : "local " + percent + "%";
      case ALLOW -> "allow";
      case DENY -> "deny";
    };
  }
}
