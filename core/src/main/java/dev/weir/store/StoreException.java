package dev.weir.store;

/** A store's failure, with a message that is safe to log. Of other exceptions, only the type is. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean isOfSetup;
  private final boolean isOfMemory;

  /** The message must hold no part of the store's URL and no client's key. */
  public StoreException(String message) {
    this(message, false, false);
  }

  private StoreException(String message, boolean isOfSetup, boolean isOfMemory) {
    super(message);
    this.isOfSetup = isOfSetup;
    this.isOfMemory = isOfMemory;
  }

  /** A failure that will not pass by itself, such as a wrong password. */
  public static StoreException ofSetup(String message) {
    return new StoreException(message, true, false);
  }

  /** The server has no room for a write. Weir then takes its cached responses out of it. */
  public static StoreException ofMemory(String message) {
    return new StoreException(message, false, true);
  }

  public boolean isOfMemory() {
    return isOfMemory;
  }

  public boolean isOfSetup() {
    return isOfSetup;
  }
}
