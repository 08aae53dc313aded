package dev.weir.cache;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The withdrawals that the shared store has yet to be told of, by URL. Those that are known to have
 * dropped something have room of their own, so that a flood of 404s cannot keep them out.
 */
final class WithdrawalQueue {
  /**
   * @param ids of the entries that it withdraws, as far as this node knows
   * @param hasDropped whether this node had any of them
   */
  record Queued(PageWithdrawal withdrawal, List<String> ids, boolean hasDropped) {}

  private final Map<String, List<Queued>> byUrl = new HashMap<>();

  // In characters.
  private final FairQueue ofDropped = new FairQueue(500_000);
  private final FairQueue ofKnown = new FairQueue(250_000);
  private final FairQueue ofUnknown = new FairQueue(250_000);
  private final List<FairQueue> inTurn = new ArrayList<>(List.of(ofDropped, ofKnown, ofUnknown));

  /** Returns false if the queue has no room for it. */
  synchronized boolean add(Queued item) {
    PageWithdrawal withdrawal = item.withdrawal;
    if (!queueFor(item).add(withdrawal.client(), withdrawal.url(), withdrawal.size())) {
      return false;
    }
    byUrl.computeIfAbsent(withdrawal.url(), url -> new ArrayList<>()).add(item);
    return true;
  }

  private FairQueue queueFor(Queued item) {
    return item.hasDropped ? ofDropped : item.ids.isEmpty() ? ofUnknown : ofKnown;
  }

  synchronized List<Queued> of(String url) {
    return List.copyOf(byUrl.getOrDefault(url, List.of()));
  }

  /** The withdrawals of the URL whose turn it is. They stay until they are removed. */
  synchronized List<Queued> next() {
    for (int i = 0; i < inTurn.size(); i++) {
      Collections.rotate(inTurn, 1);
      String url = inTurn.get(0).next();
      if (url != null) {
        return of(url);
      }
    }
    return List.of();
  }

  /** Takes what {@link #next} gave. Later ones for that URL go to the back. */
  synchronized void remove(List<Queued> sent) {
    String url = sent.get(0).withdrawal.url();
    List<Queued> all = of(url);
    byUrl.remove(url);
    inTurn.forEach(queue -> queue.remove(url));
    for (Queued later : all.subList(sent.size(), all.size())) {
      queueFor(later).take(later.withdrawal.client(), url, later.withdrawal.size());
      byUrl.computeIfAbsent(url, any -> new ArrayList<>()).add(later);
    }
  }
}
