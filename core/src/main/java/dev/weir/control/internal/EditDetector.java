package dev.weir.control.internal;

import dev.weir.config.RulesFile;
import org.jspecify.annotations.Nullable;

/** Tells when an edit of the rules file is complete, by how long the file has been unchanged. */
final class EditDetector {
  static final long POLL_MILLIS = 250;

  /** Two more polls that find no change make half a second. */
  private static final int POLLS_TO_SETTLE = 2;

  /** Five seconds for a file that looks cut off, in which a stalled copy may resume. */
  private static final int POLLS_IF_CUT_OFF = 20;

  private RulesFile settled;
  private RulesFile seen;
  private int unchangedPolls;

  EditDetector(RulesFile file) {
    settled = file;
    seen = file;
  }

  /** Reads the file, and returns it once after each edit. */
  @Nullable RulesFile poll() {
    RulesFile now = seen.again();
    unchangedPolls = now.isSameAs(seen) ? Math.min(unchangedPolls + 1, POLLS_IF_CUT_OFF) : 0;
    seen = now;
    int needed = now.looksCutOff(settled) ? POLLS_IF_CUT_OFF : POLLS_TO_SETTLE;
    if (unchangedPolls < needed || now.isSameAs(settled)) {
      return null;
    }
    settled = now;
    return now;
  }
}
