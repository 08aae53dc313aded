package dev.weir.body;

/** Internal: a body that a rule needs a key from, and that cannot be let through uncounted. */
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
