package dev.weir.body;

/**
 * A rule needs a key from a body that is too large or broken. The request is refused with the
 * status, since it would otherwise pass uncounted.
 */
public final class BadBodyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  /** The reason is a sentence for the client, with nothing of the request in it. */
  public BadBodyException(int status, String reason) {
    super(reason, null, false, false);
    this.status = status;
  }

  public int status() {
    return status;
  }
}
