package dev.weir.cache;

import dev.weir.cache.Withdrawal.Reason;
import dev.weir.http.Request;
import org.jspecify.annotations.Nullable;

/** Hears how the application answers a GET, copied or not, and drops what that withdraws. */
public final class AnswerCheck {
  private final Cache.Route route;
  private final String url;
  private final Asker asker;
  private final @Nullable String owner;
  private final long began;
  private final long beganSinceEpoch;
  private volatile @Nullable Reason heard;

  AnswerCheck(Cache.Route route, String url, Asker asker, @Nullable String owner, long now) {
    this.route = route;
    this.url = url;
    this.asker = asker;
    this.owner = owner;
    this.began = now;
    this.beganSinceEpoch = route.cache.time.epoch(now);
  }

  /** Notes who the caller has turned out to be. */
  public void see(Request request) {
    asker.see(request);
  }

  /** May be called again, as the head may change until it is sent. */
  public void hear(Head head) {
    if (head.status() == 200) {
      // As of its beginning, so that this response's own copy is not withdrawn too.
      withdraw(Reason.of(new Terms(head, beganSinceEpoch)), began);
    } else {
      hear(head.status());
    }
  }

  /** For an answer whose headers are not known. */
  public void hear(int status) {
    Reason reason = Reason.of(status);
    if (reason != null) {
      withdraw(reason, route.cache.time.steady());
    }
  }

  private void withdraw(@Nullable Reason reason, long at) {
    if (reason != null && reason != heard) {
      heard = reason;
      route.cache.withdraw(new Withdrawal(route, url, asker, owner, reason, at));
    }
  }
}
