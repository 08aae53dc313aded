package dev.weir.rule.internal;

import java.text.Normalizer;
import java.util.Locale;

/** Makes one text of all the spellings that an application may take for the same name. */
final class Folding {
  /**
   * For some letters and accents, the JDK's time to normalize and to change case grows with the
   * square of the length: minutes for one field of a body. No name is longer than this.
   */
  private static final int LONGEST_NAME = 256;

  private Folding() {}

  static String fold(String value) {
    String text = withoutPadding(value);
    if (text.length() > LONGEST_NAME) {
      var lower = new StringBuilder(text.length());
      text.codePoints().forEach(each -> lower.appendCodePoint(Character.toLowerCase(each)));
      return lower.toString();
    }
    // Lower, upper, lower: with fewer steps, the capital sharp s would not equal "ss".
    return withoutPadding(Normalizer.normalize(text, Normalizer.Form.NFKC))
        .toLowerCase(Locale.ROOT)
        .toUpperCase(Locale.ROOT)
        .toLowerCase(Locale.ROOT);
  }

  private static String withoutPadding(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isPadding(text.charAt(start))) {
      start++;
    }
    while (start < end && isPadding(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isPadding(char each) {
    return each <= ' ' || Character.isSpaceChar(each);
  }
}
