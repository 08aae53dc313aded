package dev.weir.http;

/** Thrown by a call that a rule has turned away and that has no fallback. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Refusal refusal;

  public RefusedException(Refusal refusal) {
    super("Weir's rule \"" + refusal.rule() + "\" refused the call: " + refusal.cause());
    this.refusal = refusal;
  }

  public Refusal refusal() {
    return refusal;
  }
}
