package dev.weir.store;

/** A store's failure, with a message that is safe to log. Of other exceptions, only the type is. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The message must hold no part of the store's URL and no client's key. */
  public StoreException(String message) {
    super(message);
  }
}
