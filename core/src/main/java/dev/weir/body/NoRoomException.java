package dev.weir.body;

/** Ends a search that its {@link BodyRoom} does not allow. */
final class NoRoomException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  NoRoomException() {
    super(null, null, false, false);
  }
}
