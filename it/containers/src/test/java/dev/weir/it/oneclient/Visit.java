package dev.weir.it.oneclient;

import dev.weir.it.harness.Call;
import dev.weir.it.harness.Response;
import java.time.Instant;

/** A visitor of a waiting room, who keeps its ticket and comes back when it is told to. */
final class Visit {
  private final Call call;
  private String ticket;
  private Instant due = Instant.MIN;
  private boolean isIn;

  Visit(Call call) {
    this.call = call;
  }

  /** Asks if that is due, and says whether the visitor is in by now. */
  boolean goOn(Instant now) {
    if (!isIn && !now.isBefore(due)) {
      Response response =
          (ticket == null ? call : call.header("Weir-Ticket", ticket))
              .sendWithin(Bystander.PATIENCE);
      isIn = response.status() == 200;
      ticket = response.header("Weir-Ticket");
      due = isIn ? now : now.plusSeconds(response.retryAfter());
    }
    return isIn;
  }
}
