package dev.weir.control.internal;

import dev.weir.config.RulesFile;
import org.jspecify.annotations.Nullable;

/** Tells when an edit of the rules file is complete, by how long the file has been unchanged. */
final class EditDetector {
  static final long LOOK_MILLIS = 250;

  /** Two more looks that find no change make half a second. */
  private static final int LOOKS_TO_SETTLE = 2;

  /** Five seconds, in which a copy that has stalled may go on. */
  private static final int LOOKS_IF_CUT_OFF = 20;

  private RulesFile settled;
  private RulesFile seen;
  private int looksUnchanged;

  EditDetector(RulesFile file) {
    settled = file;
    seen = file;
  }

  /** Reads the file, and returns it once after each edit. */
  @Nullable RulesFile look() {
    RulesFile now = seen.again();
    looksUnchanged = now.isSameAs(seen) ? Math.min(looksUnchanged + 1, LOOKS_IF_CUT_OFF) : 0;
    seen = now;
    int needed = now.looksCutOff(settled) ? LOOKS_IF_CUT_OFF : LOOKS_TO_SETTLE;
    if (looksUnchanged < needed || now.isSameAs(settled)) {
      return null;
    }
    settled = now;
    return now;
  }
}
