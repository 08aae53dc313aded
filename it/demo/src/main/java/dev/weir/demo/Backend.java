package dev.weir.demo;

/** A make-believe database that the page can break and mend. */
final class Backend {
  /** What a query throws while the backend is broken. */
  static final class Broken extends Exception {
    private static final long serialVersionUID = 1L;
  }

  private boolean isBroken;

  synchronized boolean isBroken() {
    return isBroken;
  }

  synchronized void setBroken(boolean isBroken) {
    this.isBroken = isBroken;
    notifyAll();
  }

  synchronized String query(String result) throws Broken {
    if (isBroken) {
      throw new Broken();
    }
    return result;
  }

  synchronized void awaitRepair() throws InterruptedException {
    while (isBroken) {
      wait();
    }
  }
}
