package dev.weir.console;

/** Ends a request with a problem report. The message is for the operator, and quotes no key. */
final class HttpException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;

  HttpException(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }
}
