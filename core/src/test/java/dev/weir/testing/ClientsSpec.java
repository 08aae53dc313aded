package dev.weir.testing;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Limiter;
import dev.weir.control.Client;
import dev.weir.control.Usage;
import dev.weir.testing.PolicyContract.Sites;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client's usage and bans, from Java. */
abstract class ClientsSpec {
  private final Sites sites;

  ClientsSpec(Sites sites) {
    this.sites = sites;
  }

  private static List<Long> used(Client client) {
    return client.usage().stream().map(Usage::used).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"50/d", "5000/d", "50/month", "1/d burst 50"})
  void permitsAreReadGivenBackAndReset(String limit) {
    Site site = sites.start("limit: " + limit);
    Limiter rule = site.weir.rule("default");
    for (int cost = 1; cost <= 8; cost++) {
      rule.tryAcquire("ann", cost);
      site.clock.advance(Duration.ofMinutes(30));
    }
    rule.tryAcquire("bob");
    Client ann = rule.client("ann");
    assertThat(used(ann)).containsExactly(36L).isEqualTo(used(ann));
    ann.giveBack(1);
    assertThat(used(ann)).containsExactly(35L);
    ann.giveBack(16);
    assertThat(used(ann)).containsExactly(19L);
    ann.reset();
    assertThat(used(ann)).containsExactly(0L);
    ann.giveBack(5);
    assertThat(rule.tryAcquire("ann", ann.usage().get(0).limit().capacity()).remaining()).isZero();
    assertThat(used(rule.client("bob"))).containsExactly(1L);
  }

  @Test
  void givingBackWithoutNamingThePlanTakesNoMoreOff() {
    Limiter rule =
        sites
            .start("limit: 1/h burst 2", "plan: user", "plans.pro: 9/h burst 20")
            .weir
            .rule("default");
    rule.plan("pro").tryAcquire("ann", 20);
    rule.client("ann").giveBack(1);
    assertThat(used(rule.plan("pro").client("ann"))).containsExactly(19L);
  }

  @Test
  void aResetCoversEveryPlan() {
    Limiter rule =
        sites.start("limit: 2/h", "plan: user", "plans.pro: 9/h, 90/month").weir.rule("default");
    rule.plan("pro").tryAcquire("ann", 7);
    assertThat(rule.plan("pro").client("ann").usage())
        .extracting(Usage::remaining)
        .containsExactly(2L, 83L);
    rule.client("ann").reset();
    assertThat(used(rule.client("ann").plan("pro"))).containsExactly(0L, 0L);
  }

  @Test
  void aClientIsNamedByTheValuesOfItsRequests() {
    Site site = sites.start("limit: 5/h", "by: ip + query:name");
    site.send(get("/?name=Ann").from("2001:db8::1"));
    Limiter rule = site.weir.rule("default");
    assertThat(used(rule.client("2001:db8::2", " ANN"))).containsExactly(1L);
    assertThat(used(rule.client("2001:db9::1", "ann"))).containsExactly(0L);
    assertThatThrownBy(() -> rule.client("2001:db8::2")).hasMessageContaining("by 2 values");
  }

  @Test
  void javaCodeBansAndUnbans() {
    Site site = sites.start("limit: 5/h", "ban: manual");
    Client client = site.weir.rule("default").client("192.0.2.1");
    client.ban(Duration.ofDays(3));
    assertThat(site.send(get("/")).headers()).containsEntry("Retry-After", "259200");
    client.ban(Duration.ofHours(1));
    assertThat(client.bannedFor()).isEqualTo(Duration.ofHours(1));
    var decision = site.weir.rule("default").tryAcquire("192.0.2.1", Duration.ofDays(1));
    assertThat(decision.allowed()).isFalse();
    assertThat(decision.remaining()).isZero();
    client.unban();
    assertThat(client.bannedFor()).isZero();
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Remaining", "4");
  }

  @Test
  void aRuleThatLooksForNoBansSaysSo() {
    Client client = sites.start("limit: 5/h").weir.rule("default").client("ann");
    assertThatThrownBy(() -> client.ban(Duration.ofHours(1))).hasMessageContaining("manual");
  }
}
