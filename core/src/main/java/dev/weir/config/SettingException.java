package dev.weir.config;

/** A wrong setting. The message has its place, its value and what was probably meant. */
public final class SettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  // It never has a cause, whose message might quote a secret.
  SettingException(String message) {
    super(message.replaceAll("\\p{C}", "?"));
  }
}
