package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.control.Usage;
import dev.weir.spi.MessageLimiter;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Every rule applies, charges once, and keeps nothing of what is refused or not counted. */
class FreeRefusalsTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  private List<Long> used(String rule) {
    return site.weir.rule(rule).client("192.0.2.1").usage().stream().map(Usage::used).toList();
  }

  @Test
  void aRuleThatChangesBetweenTwoDispatchesChargesOnce() {
    site = new Site("limit: 5/h");
    FakeRequest request = get("/");
    site.send(request);
    site.weir.control().override("rules.default.limit", "9/h", "ann");
    site.send(request);

    assertThat(used("default")).containsExactly(1L);
  }

  @Test
  void aStatusThatIsNotCountedGivesBackToEveryLimit() {
    site = new Site("limit: 5/min, 20/h", "count: 401");
    Site.Answer answer = site.send(get("/"));
    assertThat(used("default")).containsExactly(1L, 1L);

    answer.end();
    assertThat(used("default")).containsExactly(0L, 0L);
  }

  @Test
  void aMessageMeetsEveryRuleOfItsSocketAndARefusedOneCostsNone() {
    site =
        new Site(
            "rules.wide.match: /*",
            "rules.wide.messages: 3/h",
            "rules.narrow.match: /narrow",
            "rules.narrow.messages: 1/h");
    MessageLimiter underBoth = site.send(get("/narrow")).exchange().upgrade();
    MessageLimiter underWide = site.send(get("/")).exchange().upgrade();

    assertThat(underBoth.message()).isNull();
    assertThat(underBoth.message()).isNotNull();
    assertThat(underWide.message()).isNull();
    assertThat(underWide.message()).isNull();
    assertThat(underWide.message()).isNotNull();
  }
}
