package dev.weir.store;

/** A store's failure, with a message that is safe to log. Of other exceptions, only the type is. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean isOfSetup;

  /** The message must hold no part of the store's URL and no client's key. */
  public StoreException(String message) {
    this(message, false);
  }

  private StoreException(String message, boolean isOfSetup) {
    super(message);
    this.isOfSetup = isOfSetup;
  }

  /** A failure that will not pass by itself, such as a wrong password. */
  public static StoreException ofSetup(String message) {
    return new StoreException(message, true);
  }

  public boolean isOfSetup() {
    return isOfSetup;
  }
}
