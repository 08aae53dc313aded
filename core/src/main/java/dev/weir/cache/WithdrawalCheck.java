package dev.weir.cache;

import dev.weir.cache.PageWithdrawal.Reason;
import dev.weir.http.Request;
import dev.weir.spi.ResponseListener.Head;
import org.jspecify.annotations.Nullable;

/**
 * Watches the application's response to a GET, and drops cached entries if it says that the page is
 * gone or restricted. It runs whether or not the response is being cached.
 */
public final class WithdrawalCheck {
  private final RequestSnapshot request;
  private final Cache cache;
  private final long began;
  private final long beganSinceEpoch;
  private volatile @Nullable Reason lastReason;

  WithdrawalCheck(RequestSnapshot request, long now) {
    this.request = request;
    this.cache = request.rule().cache;
    this.began = now;
    this.beganSinceEpoch = cache.time.epoch(now);
  }

  /** Looks at the request again, after authentication may have run. */
  public void recheckCaller(Request later) {
    request.identity().recheck(later);
  }

  /** May be called again, as the head may change until it is sent. */
  public void onResponse(Head head) {
    if (head.status() == 200) {
      // Dated at the request's start, so that this response's own entry is not withdrawn too.
      withdraw(Reason.of(new Cacheability(head, beganSinceEpoch)), began);
    } else {
      onResponse(head.status());
    }
  }

  /** For an answer whose headers are not known. */
  public void onResponse(int status) {
    Reason reason = Reason.of(status);
    if (reason != null) {
      withdraw(reason, cache.time.steady());
    }
  }

  private void withdraw(@Nullable Reason reason, long at) {
    if (reason != null && reason != lastReason) {
      lastReason = reason;
      cache.withdraw(new PageWithdrawal(request, reason, at));
    }
  }
}
