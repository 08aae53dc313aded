package dev.weir.breaker;

/** A call of a rule's breaker that is also a probe of its client's own. */
record BothCalls(BreakerCall ofRule, BreakerCall probe) implements BreakerCall {
  @Override
  public void end(CallResult result) {
    try {
      ofRule.end(result);
    } finally {
      probe.end(result);
    }
  }

  @Override
  public boolean isTimed() {
    return true;
  }

  @Override
  public void responseStarted() {
    ofRule.responseStarted();
    probe.responseStarted();
  }

  @Override
  public void pause(boolean isPaused) {
    ofRule.pause(isPaused);
    probe.pause(isPaused);
  }

  @Override
  public void identify(Sender sender) {
    ofRule.identify(sender);
  }
}
