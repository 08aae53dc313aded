package dev.weir.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.http.Reply;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalCacheTest {
  private static final int URLS = 60;

  /** A hash table that had grown for them would keep 128 kB for each URL. */
  @Test
  void aUrlTakesNoRoomForCallersWhoHaveGone() {
    var memory = new LocalCache();
    memory.setLimits(64 << 20, 1000, Long.MAX_VALUE);
    long before = heapInUse();

    for (int url = 0; url < URLS; url++) {
      crowdAndLeaveOne(memory, "/" + url);
    }

    assertThat(heapInUse() - before).isLessThan(3 << 20);
    assertThat(IntStream.range(0, URLS)).allMatch(url -> memory.forOwner("/" + url, "0") != null);
  }

  @Test
  void theBoundCoversWhatIsKeptOfEachEntrysClients() {
    var memory = new LocalCache();
    memory.setLimits(16 << 20, 1000, Long.MAX_VALUE);
    long before = heapInUse();

    for (int i = 0; i < 20_000; i++) {
      var entry =
          new CacheEntry(
              "/" + i,
              "",
              Audience.PUBLIC,
              null,
              Variant.ANY,
              Reply.of(200),
              0,
              Freshness.UNLIMITED,
              0);
      for (int user = 0; user < 20; user++) {
        entry.users.add("2001:db8:" + user + ":" + i);
      }
      memory.put(entry, entry.users.all().get(0), 0, 0);
    }

    assertThat(heapInUse() - before).isLessThan(16 << 20);
    assertThat(memory.contains("/19999")).isTrue();
  }

  private static void crowdAndLeaveOne(LocalCache memory, String url) {
    Reply content = Reply.of(200);
    List<CacheEntry> entries =
        IntStream.range(0, 13_000)
            .mapToObj(
                i ->
                    new CacheEntry(
                        url,
                        "",
                        Audience.OWNER,
                        "" + i,
                        Variant.ANY,
                        content,
                        0,
                        Freshness.UNLIMITED,
                        0))
            .toList();
    entries.forEach(entry -> memory.put(entry, "", 0, 0));
    entries.stream().skip(1).forEach(memory::remove);
  }

  private static long heapInUse() {
    var heap = ManagementFactory.getMemoryMXBean();
    heap.gc();
    return heap.getHeapMemoryUsage().getUsed();
  }
}
