package dev.weir.rate;

/** A number as text, kept for as long as the number stays the same. */
public final class CachedNumberText {
  private record Known(long number, String text) {}

  // Not volatile: a thread that sees a stale one only formats its number again.
  private Known last = new Known(0, "0");

  public String of(long number) {
    Known known = last;
    if (known.number != number) {
      known = new Known(number, Long.toString(number));
      last = known;
    }
    return known.text;
  }
}
