package dev.weir.console;

/** Why a request is not carried out. The message is for the operator, and quotes no key. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;

  Problem(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }
}
