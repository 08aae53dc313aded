package dev.weir.config;

/** Spells a setting as Java, a parameter or YAML, for an error that says what to add. */
final class SettingSyntax {
  private SettingSyntax() {}

  /** A setting of the application, as it would stand beside the one at {@code place}. */
  static String beside(String place, String key, String value) {
    if (place.startsWith("Weir.builder()")) {
      return key + "(\"" + value + "\")";
    }
    if (place.startsWith("init-param")) {
      return "the init-param " + key + " = " + value;
    }
    if (place.startsWith("context-param") || place.startsWith("property")) {
      return "the " + place.split(" ", 2)[0] + " weir." + key + " = " + value;
    }
    return "\"" + key + ": " + value + "\" at the top of the rules file";
  }
}
