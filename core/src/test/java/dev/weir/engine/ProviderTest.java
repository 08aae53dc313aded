package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.MapStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which handler decides a rule, and the rules that handlers bring. */
class ProviderTest {
  private Weir weir;
  private RequestHandler provider;

  private void start(String... settings) {
    var store = new MapStore.Provider();
    store.isShared = false;
    Weir.Builder builder = Weir.builder().store(store);
    for (String setting : settings) {
      builder.set(setting.split(": ", 2)[0], setting.split(": ", 2)[1]);
    }
    weir = builder.build();
    provider = weir.handler(FrontEnd.provider(request -> request.path().equals("/api")));
  }

  private RequestHandler filter(Parameter... parameters) {
    return weir.handler(FrontEnd.named("filter").with(List.of(parameters)));
  }

  private Endpoint declare(String name, String limit) {
    String rule =
        weir.annotatedRules().declare(name, List.of(new Parameter("limit", limit, "here")));
    return new Endpoint(name, List.of(rule));
  }

  private boolean passes(Endpoint handler) {
    return provider.begin(get("/"), Phase.AFTER_SIGN_IN, handler).reply() == null;
  }

  @ParameterizedTest
  @CsvSource({
    "by: user,            true,  true",
    "by: attribute:a,     true,  true",
    "cost: attribute:a,   true,  true",
    "except: role=admin,  true,  true",
    "exempt: role=admin,  true,  true",
    "by: path:id,         true,  false",
    "by: header:X-Key,    false, false"
  })
  void aRuleWaitsForThePlaceThatKnowsWhatItReads(
      String setting, boolean passesFilter, boolean passesEarly) {
    start("limit: 0", setting);
    FakeRequest request = get("/api");

    assertThat(filter().begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN).hasRulesLeft())
        .isEqualTo(passesFilter);
    assertThat(provider.begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN).hasRulesLeft())
        .isEqualTo(passesEarly);
    assertThat(provider.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN).reply()).isNotNull();
    assertThat(filter().begin(get("/page"), Phase.AFTER_SIGN_IN, Endpoint.PLAIN).reply())
        .isNotNull();
  }

  @Test
  void theFiltersRulesAreCountedAsAllowedWhereAnEndpointLiftsTheRest() {
    start("limit: 0", "by: user", "rules.front.match: /*", "rules.front.limit: 9/h");
    FakeRequest request = get("/api");

    filter().begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);

    assertThat(provider.begin(request, Phase.BEFORE_SIGN_IN, Endpoint.UNLIMITED).reply()).isNull();
    assertThat(weir.control().rules())
        .filteredOn(rule -> rule.allowed() == 1)
        .map(rule -> rule.name())
        .containsExactly("front");
  }

  @Test
  void theWaitCoversARuleThatReadsTheCallerWhereTheFilterDecidesIt() {
    start("limit: 1/min", "rules.a.match: /*", "rules.a.limit: 1/h", "rules.a.cost: attribute:a");
    RequestHandler filter = filter(new Parameter("decides", "a", "here"));
    filter.begin(get("/page"), Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);

    Map<String, String> headers = new HashMap<>();
    filter.begin(get("/page"), Phase.BEFORE_SIGN_IN, Endpoint.PLAIN).writeHeaders(headers::put);
    assertThat(Long.valueOf(headers.get("Retry-After"))).isGreaterThan(60);
  }

  @Test
  void aFilterKeepsWhatItDecides() {
    start("limit: 0", "by: user");

    assertThat(
            filter(new Parameter("decides", "default", "here"))
                .begin(get("/api"), Phase.BEFORE_SIGN_IN, Endpoint.PLAIN)
                .reply())
        .isNotNull();
    assertThatThrownBy(() -> weir.annotatedRules().refer(List.of("default"), "there"))
        .hasMessageContainingAll("there", "cannot see annotations");
  }

  @Test
  void aFilterCannotDecideByATemplatesVariable() {
    start("limit: 1/h", "by: path:id");

    assertThatThrownBy(() -> filter(new Parameter("decides", "default", "here")))
        .hasMessageContaining("needs {NAME}");
  }

  @Test
  void aRefusalAfterTheApplicationsAnswerGivesNothingBack() {
    start("limit: 0", "by: user", "rules.login.match: /*", "rules.login.limit: 1/h");
    FakeRequest guess = get("/api");

    provider.begin(guess, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);
    provider.begin(guess, Phase.ANSWERED, Endpoint.PLAIN);

    assertThat(provider.begin(get("/api"), Phase.BEFORE_SIGN_IN, Endpoint.PLAIN).reply())
        .isNotNull();
  }

  @Test
  void aDeclaredRuleOutlastsANewReadingOfTheSettings() {
    start("rules.other.match: /other", "rules.other.limit: 1/h");
    Endpoint handler = declare("orders", "2/h");
    assertThat(passes(handler)).isTrue();

    filter(new Parameter("headers", "ietf", "here"));

    assertThat(List.of(passes(handler), passes(handler))).containsExactly(true, false);
    assertThat(passes(Endpoint.PLAIN)).isTrue();
  }

  @Test
  void oneNameHasOneMeaningAndAnyLength() {
    start();
    declare("orders", "2/h");
    declare("orders", "2/h");

    assertThatThrownBy(() -> declare("orders", "3/h")).hasMessageContaining("other settings");
    assertThat(passes(declare("x".repeat(300) + "a", "1/h"))).isTrue();
    assertThat(passes(declare("x".repeat(300) + "b", "1/h"))).isTrue();
  }
}
