package dev.weir.body;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Collects the values that a search finds for one field. If the application might see another value
 * or none, the result also has an empty text, which stands for a missing key.
 */
final class FieldValues {
  private final Set<String> values = new LinkedHashSet<>(4);
  private boolean isUncertain;
  private int count;

  void add(String value) {
    count++;
    // In the wrong charset many people's names look alike, and must not share a count.
    if (value.isEmpty() || value.indexOf(Charsets.UNREADABLE) >= 0) {
      markUncertain();
    } else {
      values.add(value);
    }
  }

  /** Notes that the application might find no value, or one that Weir cannot tell. */
  void markUncertain() {
    isUncertain = true;
  }

  /** How often the field has been found. */
  int count() {
    return count;
  }

  List<String> values() {
    if (isUncertain) {
      values.add("");
    }
    return List.copyOf(values);
  }
}
