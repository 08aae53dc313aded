package dev.weir.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spi.RequestWithBody;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the rules make of a field that has several values. */
class BodyKeysTest {
  private static FakeRequest form(String body) {
    return new FakeRequest("POST /").form(body);
  }

  private static Stream<Integer> statuses(Site site, String... bodies) {
    return Stream.of(bodies).map(body -> site.status(form(body)));
  }

  @Test
  void eachValueIsCountedAndARefusalCostsNone() {
    var site = new Site("limit: 1/h", "by: ip + form:u");
    assertThat(statuses(site, "u=a&u=A&u=b", "u=b", "u=c&u=a", "u=c"))
        .containsExactly(200, 429, 429, 200);
  }

  @Test
  void severalValuesTakeOneSlotAndGiveAllBack() {
    var site =
        new Site(
            "limit: 1/h",
            "by: form:u",
            "count: 401",
            "concurrency: 1",
            "concurrency-per-client: 1");
    Site.Answer first = site.send(form("u=a&u=b"));
    assertThat(first.status()).isEqualTo(200);
    first.end();
    assertThat(site.status(form("u=b&u=a"))).isEqualTo(200);
    assertThat(site.weir.control().rules().get(0).allowed()).isEqualTo(2);
  }

  @Test
  void aSecondValueMatchesButNeverExcusesOrUpgrades() {
    assertThat(statuses(new Site("limit: 0", "match: form:do=login"), "do=x&do=login", "do=x"))
        .containsExactly(429, 200);
    assertThat(statuses(new Site("limit: 0", "except: form:do=look"), "do=look&do=x", "do=look"))
        .containsExactly(429, 200);
    assertThat(
            statuses(new Site("limit: 0", "plan: form:p", "plans.pro: 9/h"), "p=pro&p=x", "p=pro"))
        .containsExactly(429, 200);
  }

  @Test
  void otherRulesBoundWhoHasABodyReadAndBadBodiesToo() {
    var site =
        new Site(
            "limit: 2/h", "rules.sms.match: /*", "rules.sms.by: json:/to", "rules.sms.limit: 1/h");
    assertThat(
            Stream.generate(() -> site.status(new FakeRequest("POST /").json("[".repeat(500))))
                .limit(3))
        .containsExactly(413, 413, 429);
  }

  @Test
  void aRefusalByABodysKeyCostsTheOtherRulesNothing() {
    var site =
        new Site(
            "limit: 2/h", "rules.sms.match: /*", "rules.sms.by: form:to", "rules.sms.limit: 1/h");
    assertThat(statuses(site, "to=a", "to=a", "to=b", "to=c")).containsExactly(200, 429, 200, 429);
  }

  private static boolean mustNotBeParsed(String... settings) {
    FakeRequest request =
        new FakeRequest("POST /").body("text/plain", "p&".repeat(10_001).getBytes(UTF_8));
    assertThat(new Site(settings).status(request)).isEqualTo(200);
    return Boolean.TRUE.equals(request.attribute(RequestWithBody.UNSEARCHED_FORM));
  }

  @Test
  void onlyAnEnforcedRuleKeepsAnUnsearchedFormFromTheApplication() {
    assertThat(mustNotBeParsed("limit: 1/h", "by: form:u")).isTrue();
    assertThat(mustNotBeParsed("limit: 1/h", "by: form:u", "mode: shadow")).isFalse();
    assertThat(mustNotBeParsed("limit: 1/h", "except: form:u=a", "mode: shadow")).isFalse();
    for (String shadow : List.of("a", "b")) {
      assertThat(
              mustNotBeParsed(
                  "rules.a.match: /*",
                  "rules.a.by: form:u",
                  "rules.a.limit: 1/h",
                  "rules.b.match: /*",
                  "rules.b.by: form:u",
                  "rules.b.limit: 1/h",
                  "rules." + shadow + ".mode: shadow"))
          .isTrue();
    }
  }

  @Test
  void tooManyValuesAreRefusedButNotByAShadowRule() {
    String many = IntStream.range(0, 9).mapToObj(i -> "u=" + i).collect(Collectors.joining("&"));
    assertThat(new Site("limit: 1/h", "by: form:u").send(form(many)).body())
        .contains("400", "too many");
    assertThat(new Site("limit: 1/h", "by: form:u", "mode: shadow").status(form(many)))
        .isEqualTo(200);
  }
}
