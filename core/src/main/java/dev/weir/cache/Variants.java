package dev.weir.cache;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among the variants of one URL, when not all of them fit. Those that several clients use
 * come first, then one of each client, then a second, and so on.
 */
final class Variants {
  /** For one URL, so that made-up values of a header in {@code Vary} cannot slow its look-ups. */
  static final int MOST = 16;

  private Variants() {}

  /** The one that makes room for the last of these, which is new. The oldest is first. */
  static CacheEntry toEvict(CacheEntry[] entries) {
    CacheEntry added = entries[entries.length - 1];
    List<CacheEntry> best = new ArrayList<>(List.of(added));
    List<CacheEntry> unused = new ArrayList<>();
    for (int i = entries.length - 2; i >= 0; i--) {
      (entries[i].isUsed ? best : unused).add(entries[i]);
    }
    best.addAll(unused);
    sortInTurns(best, entry -> entry.users.hasOtherThan(entry.holder) ? null : entry.holder);
    best.remove(added);
    return best.get(best.size() - 1);
  }

  /**
   * Those to put in the shared store, as many as fit these bytes and at least one.
   *
   * @param newest one of each variant, the newest first
   * @param stored those that are there now
   * @param freeBytes beyond these, no client adds a second variant to a URL that others use, since
   *     the whole value counts towards one share
   */
  static List<CacheEntry> toStore(
      List<CacheEntry> newest, List<CacheEntry> stored, long mostBytes, long freeBytes) {
    List<CacheEntry> best = new ArrayList<>(newest);
    sortInTurns(best, entry -> entry.soleUser == 0 ? null : entry.soleUser);
    boolean isCrowded =
        best.stream().mapToLong(entry -> entry.weight).sum() > freeBytes
            && best.stream().anyMatch(entry -> entry.soleUser != best.get(0).soleUser);
    List<CacheEntry> chosen = new ArrayList<>();
    long room = mostBytes;
    for (CacheEntry entry : best) {
      boolean isSecond =
          stored.stream().noneMatch(entry::isSameVariant)
              && (hasSameUser(stored, entry) || hasSameUser(chosen, entry));
      boolean fits = chosen.isEmpty() || (entry.weight <= room && chosen.size() < MOST);
      if (fits && !(isCrowded && isSecond)) {
        chosen.add(entry);
        room -= entry.weight;
      }
    }
    return chosen;
  }

  private static boolean hasSameUser(List<CacheEntry> others, CacheEntry entry) {
    return entry.soleUser != 0 && others.stream().anyMatch(e -> e.soleUser == entry.soleUser);
  }

  /** {@code soleUser} is null for an entry that several use. Equals keep their order. */
  private static void sortInTurns(
      List<CacheEntry> entries, Function<CacheEntry, @Nullable Object> soleUser) {
    Map<Object, Integer> counts = new HashMap<>();
    IdentityHashMap<CacheEntry, Integer> turns = new IdentityHashMap<>();
    for (CacheEntry entry : entries) {
      Object user = soleUser.apply(entry);
      turns.put(entry, user == null ? 0 : counts.merge(user, 1, Integer::sum));
    }
    entries.sort(Comparator.comparingInt(entry -> turns.getOrDefault(entry, 0)));
  }
}
