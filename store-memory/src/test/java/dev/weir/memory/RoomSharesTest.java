package dev.weir.memory;

import dev.weir.Weir;
import dev.weir.testing.RoomSharesSpec;
import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoomSharesTest extends RoomSharesSpec {
  private final List<Site> sites = new ArrayList<>();

  @Override
  protected Site[] start(String... settings) {
    var site = new Site(new MemoryStoreProvider(), Weir.builder(), settings);
    sites.add(site);
    return new Site[] {site};
  }

  @ParameterizedTest
  @CsvSource({"10min, 0.5", "10min, 7", "30s, 4"})
  void anAddressThatAsksForTenMinutesHardlyDelaysAnyone(String longest, double perSecond) {
    assertLittleDelay(longest, perSecond, 600_000);
  }

  @AfterEach
  void close() {
    sites.forEach(site -> site.weir.close());
  }
}
