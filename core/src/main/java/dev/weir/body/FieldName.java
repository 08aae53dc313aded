package dev.weir.body;

/** Tells whether a field of a form is the one that a rule names. */
final class FieldName {
  private FieldName() {}

  /** Spring's binder also takes {@code Name}, {@code name[]} and {@code !name} for {@code name}. */
  static boolean matches(String sent, String wanted, FieldValues found) {
    if (sent.equals(wanted)) {
      return true;
    }
    String name = sent.trim();
    int start = name.startsWith("!") ? 1 : 0;
    int end = name.length() - (name.endsWith("[]") ? 2 : 0);
    boolean isAlike =
        name.equalsIgnoreCase(wanted) || name.substring(start, end).equalsIgnoreCase(wanted);
    if (isAlike) {
      found.markUncertain();
    }
    return isAlike;
  }
}
