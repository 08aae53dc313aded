package dev.weir.cache;

import dev.weir.observe.Notice;

/** Says once why a rule keeps nothing. */
final class Complaint {
  private final Notice notice = new Notice();
  private final String title;
  private volatile boolean isGroundless;

  Complaint(String title) {
    this.title = title;
  }

  void make(String reason) {
    if (!isGroundless) {
      notice.once(() -> title + " has cached nothing so far: " + reason + ".");
    }
  }

  void withdraw() {
    isGroundless = true;
  }
}
