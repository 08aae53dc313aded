package dev.weir.it.app;

/** A body of 80 kB, with characters of each length. Index 10,000 splits a surrogate pair. */
public final class Download {
  public static final int PIECES = 4;
  public static final String PIECE = "x" + "aé€😀".repeat(2_000);
  public static final String TEXT = PIECE.repeat(PIECES);

  private Download() {}
}
