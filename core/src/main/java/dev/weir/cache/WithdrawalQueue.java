package dev.weir.cache;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The withdrawals that the shared store has yet to be told of, by URL. Those that are known to have
 * dropped something get more room, so that a flood of 404s cannot keep them out.
 */
final class WithdrawalQueue {
  private static final long MAX_CHARACTERS = 1_000_000;

  /**
   * @param ids of the entries that it withdraws, as far as this node knows
   * @param hasDropped whether this node had any of them
   */
  record Queued(PageWithdrawal withdrawal, List<String> ids, boolean hasDropped) {}

  private final Map<String, List<Queued>> byUrl = new LinkedHashMap<>();
  private long characters;

  /** Returns false if the queue is full. */
  synchronized boolean add(Queued item) {
    if (characters >= MAX_CHARACTERS / (item.hasDropped ? 1 : item.ids.isEmpty() ? 4 : 2)) {
      return false;
    }
    characters += item.withdrawal.size();
    byUrl.computeIfAbsent(item.withdrawal.url(), url -> new ArrayList<>()).add(item);
    return true;
  }

  synchronized List<Queued> of(String url) {
    return List.copyOf(byUrl.getOrDefault(url, List.of()));
  }

  /** The withdrawals of the URL at the head. They stay until they are removed. */
  synchronized List<Queued> first() {
    return byUrl.isEmpty() ? List.of() : of(byUrl.keySet().iterator().next());
  }

  /** Takes what {@link #first} gave. Later ones for that URL go to the back. */
  synchronized void remove(List<Queued> sent) {
    String url = sent.get(0).withdrawal.url();
    List<Queued> all = of(url);
    byUrl.remove(url);
    if (all.size() > sent.size()) {
      byUrl.put(url, new ArrayList<>(all.subList(sent.size(), all.size())));
    }
    sent.forEach(item -> characters -= item.withdrawal.size());
  }
}
