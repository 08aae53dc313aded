package dev.weir.body;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The values that one field has been found to have. */
final class FieldValues {
  private final Set<String> values = new LinkedHashSet<>(4);
  private boolean isInDoubt;
  private int count;

  void add(String value) {
    count++;
    // In the wrong charset many people's names look alike, and must not share a count.
    if (value.isEmpty() || value.indexOf(Charsets.UNREADABLE) >= 0) {
      doubt();
    } else {
      values.add(value);
    }
  }

  /** Notes that the application might find no value, or one that Weir cannot tell. */
  void doubt() {
    isInDoubt = true;
  }

  /** How often the field has been met. */
  int count() {
    return count;
  }

  List<String> values() {
    if (isInDoubt) {
      values.add("");
    }
    return List.copyOf(values);
  }
}
