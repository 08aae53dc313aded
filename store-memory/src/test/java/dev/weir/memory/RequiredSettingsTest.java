package dev.weir.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Weir;
import dev.weir.observe.Event;
import dev.weir.rule.Limit;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.testing.MapStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long limit needs {@code store}, and a shared store needs {@code secret}. */
class RequiredSettingsTest {
  private static final String ADD_TO_FILE = "add \"store: memory\" at the top of the rules file";

  @TempDir Path folder;

  private Weir.Builder withFile(String yaml) throws IOException {
    return Weir.builder().config(Files.writeString(folder.resolve("weir.yaml"), yaml).toString());
  }

  private static Weir.Builder shared() {
    var provider = new MapStore.Provider();
    provider.isShared = true;
    return Weir.builder().store(provider).set("limit", "3/month");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "limit: 3/month",
        "limit: [1/s, 3/week]",
        "limit: 3/25h",
        "limit: 3/2d burst 3",
        "limit: 3/2d, mode: shadow",
        "limit: 1/s, plan: user, plans: {pro: 3/month}",
        "messages: 3/month"
      })
  void aLimitOfMoreThanADayNeedsTheStoreToBeGiven(String keys) throws IOException {
    String rules = "rules:\n  api: {match: /*, " + keys + "}\n";

    assertThatIllegalArgumentException()
        .isThrownBy(withFile(rules)::build)
        .withMessageContainingAll("line 2: rules.api.", ADD_TO_FILE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> withFile(rules).check(folder))
        .withMessageContaining(ADD_TO_FILE);
    withFile(rules + "store: memory").check(folder);
    withFile(rules + "store: memory").build().close();
  }

  @Test
  void aDayNeedsNothing() {
    try (Weir weir = Weir.builder().set("rules.sms.limit", "1/24h, 1/d fixed").build()) {
      assertThat(weir.rule("sms").tryAcquire("ann").allowed()).isTrue();
    }
  }

  @Test
  void theAdviceIsInTheWordsOfThePlace() {
    assertThatIllegalArgumentException()
        .isThrownBy(Weir.builder().rule("sms", rule -> rule.limit(Limit.perMonths(3, 1)))::build)
        .withMessageContaining("add store(\"memory\")");
    try (Weir weir = Weir.builder().build()) {
      var limit = new Parameter("limit", "3/month", "init-param of filter \"weir\"");
      var store = new Parameter("store", "memory", "init-param of filter \"weir\"");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> weir.handler(FrontEnd.named("weir").with(List.of(limit))))
          .withMessageContaining("add the init-param store = memory");
      weir.handler(FrontEnd.named("weir").with(List.of(limit, store)));
    }
  }

  @Test
  void anAnnotationAndAnOverrideNeedItToo() {
    var annotation = List.of(new Parameter("limit", "3/month", "@RateLimit on Orders.place"));
    try (Weir weir = Weir.builder().set("rules.sms.limit", "1/h").build()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> weir.annotatedRules().declare("orders", annotation))
          .withMessageContainingAll("Orders.place", ADD_TO_FILE);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> weir.control().override("rules.sms.limit", "3/month", "ann"))
          .withMessageContaining(ADD_TO_FILE);
      assertThat(weir.rule("sms").tryAcquire("ann").limit()).isEqualTo(1);
    }
    try (Weir weir = Weir.builder().store("memory").set("rules.sms.limit", "1/h").build()) {
      weir.annotatedRules().declare("orders", annotation);
      weir.control().override("rules.sms.limit", "3/month", "ann");
      assertThat(weir.rule("sms").tryAcquire("ann").limit()).isEqualTo(3);
    }
  }

  @Test
  void aReloadNeedsItTooAndMemoryTakesNoRestart() throws Exception {
    BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    try (Weir weir = withFile("limit: 1/h").build()) {
      weir.control().addListener(events::add);

      withFile("limit: 3/month");
      assertThat(events.poll(30, TimeUnit.SECONDS).detail()).contains(ADD_TO_FILE);

      withFile("limit: 3/month\nstore: memory");
      assertThat(events.poll(30, TimeUnit.SECONDS).detail()).isEmpty();
      assertThat(weir.rule("default").tryAcquire("ann").limit()).isEqualTo(3);
    }
  }

  @Test
  void aSharedStoreNeedsASecretAndSaysFirstWhatANewOneDoes() {
    assertThatIllegalArgumentException()
        .isThrownBy(shared().namespace("shop")::build)
        .withMessageStartingWith("Weir.builder(): a new secret starts all counts and bans afresh")
        .withMessageContainingAll("add secret(\"none\")", "add secret(\"${WEIR_SECRET}\")");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shared().check(folder))
        .withMessageContainingAll("add secret(\"none\")", "add namespace(");
    shared().namespace("shop").secret("none").build().close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"$WEIR_SECRET", "$(WEIR_SECRET)", "%WEIR_SECRET%", "{{ secret }}"})
  void norIsAVariableThatNothingHasExpanded(String variable) {
    assertThatIllegalArgumentException()
        .isThrownBy(shared().namespace("shop").secret(variable)::build)
        .withMessageContaining("${NAME}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "Off", "null", "true"})
  void aWordForNoIsNotTakenAsTheSecret(String word) {
    assertThatIllegalArgumentException()
        .isThrownBy(shared().namespace("shop").secret(word)::build)
        .withMessageContaining("or none to do without");
  }
}
