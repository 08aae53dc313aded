package dev.weir.config;

/** A wrong setting. The message has its place, its value and what was probably meant. */
public final class SettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST = 1500;

  // It never has a cause, whose message might quote a secret.
  SettingException(String message) {
    super(shorten(message).replaceAll("\\p{C}", "?"));
  }

  /** Keeps both ends, which have the place and the advice. */
  private static String shorten(String message) {
    int half = LONGEST / 2;
    return message.length() <= LONGEST
        ? message
        : message.substring(0, half) + "..." + message.substring(message.length() - half);
  }
}
