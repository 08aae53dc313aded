package dev.weir.config;

import dev.weir.rule.internal.InvalidValueException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Guesses what a misspelt word was meant to be. */
public final class Spelling {
  /** A longer word is no typo, and would be slow to compare. */
  private static final int LONGEST = 200;

  private Spelling() {}

  /** A sentence that offers the closest of the known words; empty if none is close. */
  static String suggestClosest(String word, Collection<String> known) {
    return didYouMean(closest(word, known));
  }

  public static IllegalArgumentException noSuchRule(String name, Collection<String> known) {
    return new IllegalArgumentException(
        "Weir has no rule \"" + name + "\"." + suggestClosest(name, known));
  }

  static String didYouMean(@Nullable String meant) {
    return meant == null || meant.length() > LONGEST ? "" : " Did you mean \"" + meant + "\"?";
  }

  /** Returns the word in lower case, or fails with a suggestion if it is not a known one. */
  static String oneOf(String word, List<String> known) {
    String lower = word.toLowerCase(Locale.ROOT);
    if (!known.contains(lower)) {
      throw InvalidValueException.suggesting(
          "expected one of " + String.join(", ", known), closest(word, known));
    }
    return lower;
  }

  static @Nullable String closest(String word, Collection<String> known) {
    String typed = simplified(word);
    if (typed.length() > LONGEST) {
      return null;
    }
    int tolerance = typed.length() <= 4 ? 1 : 2;
    return known.stream()
        .filter(other -> Math.abs(simplified(other).length() - typed.length()) <= tolerance)
        .filter(other -> distance(typed, simplified(other)) <= tolerance)
        .min(
            Comparator.<String>comparingInt(other -> distance(typed, simplified(other)))
                .thenComparing(Comparator.naturalOrder()))
        .orElse(null);
  }

  private static String simplified(String word) {
    return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }

  /** The fewest letters to add, drop, change or swap. */
  private static int distance(String a, String b) {
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(changed, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
