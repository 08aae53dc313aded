package dev.weir.cache;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices a client that drops a page again and again though nothing has happened to it: with a POST
 * that the application answers like a GET, or with a request that it alone gets a 403 for.
 *
 * <p>An alarm was false if another client then gets the same page as before. After three in a row,
 * that client's alarms for that URL are ignored. They count again once the page changes, another
 * client raises one, or it has raised none for as long as entries live.
 */
final class FalseAlarms {
  private static final int BELIEVED = 3;
  private static final int MOST_URLS = 1024;

  private static final class Suspect {
    final String client;
    long lastAlarmAt;
    boolean isUnchecked;
    long page;
    int inARow;

    Suspect(String client) {
      this.client = client;
    }
  }

  /** By the URL's hash, the oldest first. Those of pages that other clients are known to use. */
  private final Map<Long, Suspect> ofUsedPages = new LinkedHashMap<>();

  /** The rest are kept apart, so that no client can push its record out with URLs of its own. */
  private final Map<Long, Suspect> ofOtherPages = new LinkedHashMap<>();

  /** Notes an alarm, and says whether to act on it. */
  synchronized boolean believes(
      String url, String client, BooleanSupplier isUsedByOthers, long now, long maxAge) {
    long key = SeededHash.of(url);
    Suspect suspect = ofUsedPages.get(key);
    if (suspect == null || !suspect.client.equals(client) || now - suspect.lastAlarmAt > maxAge) {
      suspect = new Suspect(client);
      keep(key, suspect, isUsedByOthers.getAsBoolean());
    }
    suspect.lastAlarmAt = now;
    suspect.isUnchecked = true;
    return suspect.inARow < BELIEVED;
  }

  /** A client has got the page. The number is equal for pages that count as the same. */
  void served(String url, String client, LongSupplier page) {
    long key = SeededHash.of(url);
    Suspect suspect = find(key);
    if (suspect != null && !suspect.client.equals(client)) {
      check(key, suspect, page.getAsLong());
    }
  }

  private synchronized @Nullable Suspect find(long key) {
    return ofUsedPages.getOrDefault(key, ofOtherPages.get(key));
  }

  private synchronized void check(long key, Suspect suspect, long page) {
    if (page != suspect.page) {
      suspect.inARow = 0;
    } else if (suspect.isUnchecked && suspect.inARow < BELIEVED) {
      suspect.inARow++;
    }
    suspect.page = page;
    suspect.isUnchecked = false;
    if (suspect.equals(find(key))) {
      keep(key, suspect, true);
    }
  }

  private void keep(long key, Suspect suspect, boolean isUsed) {
    ofUsedPages.remove(key);
    ofOtherPages.remove(key);
    Map<Long, Suspect> table = isUsed ? ofUsedPages : ofOtherPages;
    table.put(key, suspect);
    if (table.size() > MOST_URLS) {
      table.remove(table.keySet().iterator().next());
    }
  }
}
