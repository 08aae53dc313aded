package dev.weir.memory;

import dev.weir.share.Shares;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.Charge;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a table has room for a new client, and who is forgotten to make it.
 *
 * <p>Any client may become exhausted, and then cannot be forgotten. So an address gets only its
 * {@linkplain Shares share} of the free room for the clients that it brings. Beyond that, each new
 * one takes the place of another. An address is <i>heavy</i> if it holds more than a small part of
 * the table. A heavy one must give up one of its own, and is the first to lose them when the table
 * is full. Any other address takes the place of whoever is least used.
 *
 * <p>All that may forget a client is called under the table's lock.
 */
final class TableRoom {
  /** More addresses than can be heavy at once. */
  private static final int MOST_EVICTORS = 32;

  private final ClientTable table;
  private final String rule;
  private final Owners owners;
  private final MemoryBudget budget;
  private final Evictor ofAll;
  private final Map<String, Evictor> ofAddresses = new HashMap<>();
  private final ThrottledLog forgotten = new ThrottledLog();
  private final ThrottledLog forgottenOwn = new ThrottledLog();
  private final ThrottledLog turnedAway = new ThrottledLog();
  private final ThrottledLog turnedAwayOwn = new ThrottledLog();

  TableRoom(ClientTable table, String rule, Owners owners, MemoryBudget budget) {
    this.table = table;
    this.rule = rule;
    this.owners = owners;
    this.budget = budget;
    this.ofAll =
        new Evictor(
            table, client -> true, () -> forgotten.sampled(count -> ofTable(forgot(count))));
  }

  boolean isHeavy(@Nullable String address) {
    return address != null
        && !Shares.isSmall(owners.heldBy(address), budget.used(table) + budget.free(table));
  }

  boolean isHeavyBeyondShare(String address, long amount) {
    return isHeavy(address)
        && !Shares.isWithinShare(owners.heldBy(address), amount, budget.freeForHeavy(table));
  }

  /** Makes room for the charge's client, or reports to the charge that there is none. */
  boolean makeFor(Charge charge, long bytes, long steady) {
    String address = charge.address();
    long amount = budget.amountOf(bytes);
    if (address != null && isHeavyBeyondShare(address, amount)) {
      if (forgetOwn(address, bytes, steady)) {
        return true;
      }
      turnedAwayOwn.sampled(count -> ofAddress("has turned away " + count + " new ones"));
      charge.reportTooManyKeys(evictorOf(address).retryIn(steady));
      return false;
    }
    long held = address == null ? 0 : owners.heldBy(address);
    boolean mayAdd =
        held == 0 ? !budget.isFull(table) : Shares.isWithinShare(held, amount, budget.free(table));
    if (mayAdd || forgetAny(bytes, steady)) {
      return true;
    }
    turnedAway.sampled(
        count -> ofTable("has turned away " + count + " newcomers, as all are exhausted"));
    charge.reportUnavailable();
    return false;
  }

  void admitted(String client) {
    ofAll.admitted(client);
    String address = ofAddresses.isEmpty() ? null : owners.of(client);
    Evictor own = address == null ? null : ofAddresses.get(address);
    if (own != null) {
      own.admitted(client);
    }
  }

  /** Forgets clients of so many bytes, as far as it can, and says whether there were any. */
  boolean forgetAny(long bytes, long steady) {
    String heaviest = owners.most() == 0 ? null : owners.heaviest();
    return (heaviest != null && isHeavy(heaviest) && forgetOwn(heaviest, bytes, steady))
        || forget(ofAll, bytes, steady);
  }

  /** The same, among the clients of one address. */
  boolean forgetOwn(String address, long bytes, long steady) {
    return forget(evictorOf(address), bytes, steady);
  }

  private boolean forget(Evictor evictor, long bytes, long steady) {
    long wanted = budget.amountOf(bytes);
    long freed = 0;
    for (long one; freed < wanted && (one = evictor.evictOne(steady)) > 0; ) {
      freed += budget.amountOf(one);
    }
    return freed > 0;
  }

  private Evictor evictorOf(String address) {
    if (ofAddresses.size() > MOST_EVICTORS) {
      ofAddresses.clear();
    }
    return ofAddresses.computeIfAbsent(
        address,
        same ->
            new Evictor(
                table,
                client -> address.equals(owners.of(client)),
                () -> forgottenOwn.sampled(count -> ofAddress(forgot(count)))));
  }

  private static String forgot(long count) {
    return "has forgotten " + count + " that had permits left";
  }

  private String ofTable(String what) {
    return "Weir's rule \"%s\" has too many clients, and %s. Raise max-keys or the heap."
        .formatted(rule, what);
  }

  private String ofAddress(String what) {
    return ("Weir's rule \"%s\" has too many keys from one address, and %s. If that is a proxy, add"
            + " it to trusted-proxies. If its keys are real, raise max-keys or the heap.")
        .formatted(rule, what);
  }
}
