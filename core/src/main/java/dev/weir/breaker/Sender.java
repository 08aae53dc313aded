package dev.weir.breaker;

import org.jspecify.annotations.Nullable;

/**
 * Who has made a call. A breaker keeps one client's failures from the others by this.
 *
 * @param userAddress where a user's request has come from, which is no part of who it is
 */
public record Sender(Kind kind, String name, @Nullable String userAddress) {
  public Sender(Kind kind, String name) {
    this(kind, name, null);
  }

  /** What the name is. */
  public enum Kind {
    /** A Java caller's key. */
    KEY,
    USER,
    /** The address of a request that has passed the sign-in without a user. */
    ADDRESS,
    /** The address of a request for which the sign-in may yet find a user. */
    ADDRESS_SO_FAR
  }

  /** An address is one client, in front of the sign-in and behind it. */
  Sender client() {
    return kind == Kind.ADDRESS_SO_FAR ? new Sender(Kind.ADDRESS, name) : this;
  }

  boolean isSameClient(Sender other) {
    return name.equals(other.name) && (kind == other.kind || (isAddress() && other.isAddress()));
  }

  /** Whether the two are a user and its address, as one caller is with and without its password. */
  boolean isUserAndAddressWith(Sender other) {
    return (isAddress() && name.equals(other.userAddress))
        || (other.isAddress() && other.name.equals(userAddress));
  }

  public boolean isAddress() {
    return kind == Kind.ADDRESS || kind == Kind.ADDRESS_SO_FAR;
  }

  // Not the generated ones: on Java 17, the JDK's cache of them holds the application's class
  // loader.
  @Override
  public boolean equals(Object other) {
    return other instanceof Sender sender && kind == sender.kind && name.equals(sender.name);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + kind.hashCode();
  }
}
