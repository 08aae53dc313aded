package dev.weir.breaker;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lets all calls through, and opens when too many of those in the window have failed. */
final class ClosedState implements BreakerState, BreakerCall, CallTimer.Listener {
  final CallWindow window;
  private final Breaker breaker;
  private final @Nullable CallTimer timer;

  ClosedState(Breaker breaker) {
    this.breaker = breaker;
    this.window = new CallWindow(Breaker.micros(breaker.settings.window()));
    long slowCall = Breaker.micros(breaker.settings.slowCall());
    this.timer = slowCall == 0 ? null : new CallTimer(breaker, slowCall, CallTimer.NEVER, this);
  }

  @Override
  public String label() {
    return "closed";
  }

  @Override
  public void advance() {
    if (timer != null) {
      timer.endOverdue();
    }
  }

  @Override
  public BreakerCall enter(@Nullable Sender sender) {
    if (timer != null) {
      return timer.start(sender);
    }
    return sender == null ? this : new ClientsCall(sender);
  }

  @Override
  public long refusesFor() {
    return 0;
  }

  @Override
  public void end(CallResult result) {
    count(result, breaker.now(), null);
  }

  /** Opening the breaker logs, so it is done outside the window's monitor. */
  @Override
  public void count(CallResult result, long at, @Nullable Sender sender) {
    if (window.add(result, at, sender, breaker.settings)) {
      breaker.move(this, new OpenState(breaker, at, new AtomicInteger()));
    } else if (sender != null) {
      breaker.countForClient(this, result, at, sender);
    }
  }

  private final class ClientsCall implements BreakerCall {
    private Sender sender;

    ClientsCall(Sender sender) {
      this.sender = sender;
    }

    @Override
    public void identify(Sender sender) {
      this.sender = sender;
    }

    @Override
    public void end(CallResult result) {
      count(result, breaker.now(), sender);
    }
  }
}
