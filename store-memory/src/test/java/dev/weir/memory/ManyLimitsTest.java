package dev.weir.memory;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManyLimitsTest {
  @Test
  void aStoreThatBlocksTakesAnyNumberOfChargesInOneStep() {
    List<String> settings = new ArrayList<>(List.of("namespace: shop", "store-timeout: 20s"));
    for (int i = 0; i < 300; i++) {
      settings.add("rules.r" + i + ".match: /*");
      settings.add("rules.r" + i + ".limit: " + (i == 0 ? "1/h" : "3/h"));
    }
    var site = new Site(settings.toArray(String[]::new));
    try (var weir = site.weir) {
      assertThat(site.status(get("/"))).isEqualTo(200);
      List<Integer> rows = new ArrayList<>();
      site.provider.opened.fault = () -> rows.add(1);
      assertThat(site.status(get("/"))).isEqualTo(429);
      assertThat(rows).as("calls that take").hasSize(1);
    }
  }
}
