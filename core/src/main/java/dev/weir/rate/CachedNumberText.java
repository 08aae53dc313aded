package dev.weir.rate;

/** A number as text, kept for as long as the number stays the same. */
public final class CachedNumberText {
  private record Formatted(long number, String text) {}

  // Not volatile: a thread that sees a stale one only formats its number again.
  private Formatted last = new Formatted(0, "0");

  public String of(long number) {
    Formatted formatted = last;
    if (formatted.number != number) {
      formatted = new Formatted(number, Long.toString(number));
      last = formatted;
    }
    return formatted.text;
  }
}
