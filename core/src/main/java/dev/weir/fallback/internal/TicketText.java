package dev.weir.fallback.internal;

import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a ticket says, in hexadecimal digits. It can be believed once the store knows the text.
 *
 * @param isExtra whether its address held several turns already
 * @param turn the time of its turn, in microseconds since the epoch
 * @param place the low bits of the time at which its address has the place back
 * @param serial the low bits of the bucket's serial number for its turn
 * @param extrasAhead the permits before it that may never be claimed
 * @param claims the low bits of the room's count of claimed extra permits, when it was issued
 */
record TicketText(
    boolean isExtra, long turn, int place, int serial, long random, int extrasAhead, int claims) {
  private static final Pattern FORM = Pattern.compile("[01][0-9a-f]{47}([0-9a-f]{16})?");
  private static final HexFormat HEX = HexFormat.of();
  private static final int SHORT_LENGTH = 48;

  static boolean matches(@Nullable String text) {
    return text != null && FORM.matcher(text).matches();
  }

  /** For a text that {@link #matches}. */
  static TicketText parse(String text) {
    boolean isLong = text.length() > SHORT_LENGTH;
    return new TicketText(
        text.charAt(0) == '1',
        HexFormat.fromHexDigitsToLong(text, 1, 16),
        HexFormat.fromHexDigits(text, 16, 24),
        HexFormat.fromHexDigits(text, 24, 32),
        HexFormat.fromHexDigitsToLong(text, 32, 48),
        isLong ? HexFormat.fromHexDigits(text, 48, 56) : 0,
        isLong ? HexFormat.fromHexDigits(text, 56, 64) : 0);
  }

  String format() {
    return (isExtra ? "1" : "0")
        + HEX.toHexDigits(turn, 15)
        + HEX.toHexDigits(place)
        + HEX.toHexDigits(serial)
        + HEX.toHexDigits(random)
        + (extrasAhead > 0 ? HEX.toHexDigits(extrasAhead) + HEX.toHexDigits(claims) : "");
  }

  /** How far a count has gone on, from one of which a ticket has the low bits. */
  static long since(int lowBits, long count) {
    return Integer.toUnsignedLong((int) count - lowBits);
  }
}
