package dev.weir.breaker;

import static dev.weir.breaker.CallResult.FAILURE;
import static dev.weir.breaker.CallResult.SUCCESS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.breaker.Sender.Kind;
import dev.weir.observe.internal.Events;
import dev.weir.rule.BreakerSettings;
import dev.weir.store.Time;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientBreakersTest {
  private static final Sender ANN = user("ann");
  private static final Sender BOB = user("bob");
  private static final Sender PROXY = new Sender(Kind.ADDRESS_SO_FAR, "192.0.2.1");

  private final FakeClock clock = new FakeClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final List<String> events = new ArrayList<>();
  private Breaker breaker = breaker(BreakerSettings.DEFAULTS);

  private static Sender user(Object name) {
    return new Sender(Kind.USER, name.toString());
  }

  private Breaker breaker(BreakerSettings settings) {
    var listeners = new Events();
    listeners.add(event -> events.add(event.client() + " " + event.detail()));
    return new Breaker("rule", settings, Time.of(clock), listeners, Sender::name);
  }

  private boolean call(Sender sender, CallResult result) {
    BreakerCall call = breaker.enter(sender);
    if (call != null) {
      call.end(result);
    }
    return call != null;
  }

  /** Returns how many were let through. */
  private int calls(Sender sender, CallResult result, int times) {
    return (int) IntStream.range(0, times).filter(i -> call(sender, result)).count();
  }

  private List<BreakerCall> hold(Sender sender, int times) {
    return Stream.generate(() -> breaker.enter(sender))
        .limit(times)
        .filter(Objects::nonNull)
        .toList();
  }

  private void openForAllAndWait() {
    IntStream.range(0, 10).forEach(i -> call(user(i), FAILURE));
    assertThat(breaker.state()).isEqualTo("open");
    clock.advance(ofSeconds(30));
    events.clear();
  }

  @Test
  void oneClientsFailuresOpenItForThatClientAlone() {
    calls(BOB, SUCCESS, 100);
    assertThat(calls(ANN, FAILURE, 50)).isEqualTo(10);

    assertThat(breaker.refusesFor(ANN)).isEqualTo(30_000_000);
    assertThat(call(BOB, SUCCESS)).isTrue();
    assertThat(breaker.state()).isEqualTo("closed");
    assertThat(breaker.openForClients()).isOne();

    clock.advance(ofSeconds(30));
    assertThat(calls(ANN, SUCCESS, 9)).isEqualTo(9);
    assertThat(events).containsExactly("ann open", "ann half-open", "ann closed");
  }

  @Test
  void aFloodOfFailuresAndAStrayOneDoNotOpenItForAll() {
    calls(BOB, SUCCESS, 20);
    hold(ANN, 1000).forEach(call -> call.end(FAILURE));
    call(BOB, FAILURE);

    assertThat(breaker.state()).isEqualTo("closed");
  }

  @ParameterizedTest
  @CsvSource({"2, 0, 10", "3, 0, 10", "20, 0, 10", "2, 15, 15", "20, 100, 100", "999, 500, 500"})
  void anOutageOpensItAsSoonAsWithoutClients(int clients, int successes, int failures) {
    IntStream.range(0, successes).forEach(i -> call(user(i % clients), SUCCESS));
    IntStream.range(1, failures).forEach(i -> call(user(i % clients), FAILURE));
    assertThat(breaker.state()).isEqualTo("closed");

    call(user(failures % clients), FAILURE);

    assertThat(breaker.state()).isEqualTo("open");
  }

  @Test
  void aFloodOfSuccessesHidesNoOutageFromThoseWhoHaveIt() {
    calls(ANN, SUCCESS, 10_000);

    assertThat(calls(BOB, FAILURE, 50)).isEqualTo(10);
  }

  @Test
  void aLoneAddressIsTreatedAsCallsWithoutAClientAre() {
    for (int seed = 0; seed < 50; seed++) {
      var random = new Random(seed);
      breaker = breaker(BreakerSettings.DEFAULTS);
      Breaker plain = breaker(BreakerSettings.DEFAULTS);
      for (int step = 0; step < 300; step++) {
        clock.advance(ofSeconds(random.nextInt(2)));
        boolean isDown = step / 100 == 1 || random.nextInt(10) == 0;
        CallResult result = isDown ? FAILURE : SUCCESS;
        BreakerCall expected = plain.enter(null);
        Stream.ofNullable(expected).forEach(call -> call.end(result));

        assertThat(call(PROXY, result)).as("seed %d", seed).isEqualTo(expected != null);
        assertThat(breaker.state()).as("seed %d", seed).isEqualTo(plain.state());
      }
    }
  }

  @Test
  void itIsShownAsOpenOnlyWhileNobodyElseCalls() {
    calls(PROXY, FAILURE, 10);
    assertThat(breaker.state()).isEqualTo("open");
    assertThat(breaker.refusesAll()).isTrue();

    call(BOB, SUCCESS);

    assertThat(breaker.state()).isEqualTo("closed");
    assertThat(breaker.refusesAll()).isFalse();
  }

  @Test
  void oneClientsSlowCallsAreItsOwn() {
    breaker = breaker(BreakerSettings.DEFAULTS.withSlowCall(ofSeconds(2)));
    hold(PROXY, 10).forEach(call -> call.identify(ANN));
    clock.advance(ofSeconds(2));

    assertThat(call(ANN, SUCCESS)).isFalse();
    assertThat(call(PROXY, SUCCESS)).isTrue();
  }

  @Test
  void noClientHoldsAllProbes() {
    openForAllAndWait();

    assertThat(hold(ANN, 9)).hasSize(2);

    assertThat(calls(BOB, SUCCESS, 9)).isEqualTo(9);
    assertThat(breaker.state()).isEqualTo("closed");
  }

  @Test
  void manyClientsGetNoMoreThanTheProbes() {
    openForAllAndWait();

    assertThat(IntStream.range(0, 9).map(i -> hold(user(i), 1).size()).sum()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProbeThatWaitsForItsClientKeepsNobodyElseOut(boolean isUpload) {
    breaker = breaker(BreakerSettings.DEFAULTS.withProbes(1));
    openForAllAndWait();
    BreakerCall probe = breaker.enter(ANN);
    assertThat(call(BOB, SUCCESS)).isFalse();

    if (isUpload) {
      probe.pause(true);
    } else {
      probe.responseStarted();
    }

    assertThat(call(ANN, SUCCESS)).isFalse();
    assertThat(call(BOB, SUCCESS)).isTrue();
    assertThat(breaker.state()).isEqualTo("closed");
  }

  @Test
  void stalledUploadsAreNotOverdue() {
    openForAllAndWait();
    Stream.of(ANN, BOB).forEach(sender -> breaker.enter(sender).pause(true));
    clock.advance(ofSeconds(40));

    assertThat(breaker.state()).isEqualTo("half-open");
    assertThat(breaker.openForClients()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneClientsBadProbeOpensItForThatClientAlone(boolean hangs) {
    openForAllAndWait();
    List<BreakerCall> probes = hold(ANN, 2);
    if (hangs) {
      clock.advance(ofSeconds(30));
    } else {
      probes.forEach(probe -> probe.end(FAILURE));
    }

    assertThat(call(ANN, SUCCESS)).isFalse();
    assertThat(calls(BOB, SUCCESS, 9)).isEqualTo(9);
    assertThat(events).containsExactly("null half-open", "ann open", "null closed");
  }

  @Test
  void twoClientsBadProbesOpenItForAll() {
    openForAllAndWait();
    call(ANN, FAILURE);
    call(BOB, FAILURE);

    assertThat(breaker.refusesFor(PROXY)).isEqualTo(30_000_000);
  }

  @Test
  void aLoneClientClosesItAfterItsOwnBadProbe() {
    openForAllAndWait();
    call(ANN, FAILURE);
    clock.advance(ofSeconds(30));

    assertThat(calls(ANN, SUCCESS, 3)).isEqualTo(3);

    assertThat(breaker.isClosedFor(ANN)).isTrue();
  }

  @Test
  void fewClientsAreKeptAndAFloodFreesNone() {
    calls(ANN, FAILURE, 10);
    calls(PROXY, SUCCESS, 100_000);
    for (int i = 0; i < 2 * ClientBreakers.MOST_CLIENTS; i++) {
      calls(user(i), FAILURE, 10);
    }

    assertThat(breaker.openForClients()).isEqualTo(ClientBreakers.MOST_CLIENTS);
    assertThat(call(ANN, SUCCESS)).isFalse();
  }

  @Test
  void clientsAreForgotten() {
    calls(BOB, SUCCESS, 100);
    call(BOB, FAILURE);
    calls(ANN, FAILURE, 10);
    assertThat(breaker.needsSender()).isTrue();

    clock.advance(ofHours(1));
    call(PROXY, SUCCESS);

    assertThat(breaker.needsSender()).isFalse();
    assertThat(events).endsWith("ann closed");
  }

  @Test
  void forcingItClosedClosesItForEachClient() {
    calls(ANN, FAILURE, 10);

    breaker.use(BreakerSettings.DEFAULTS, false);

    assertThat(calls(ANN, FAILURE, 20)).isEqualTo(20);
    assertThat(events).containsExactly("ann open", "ann closed");
  }
}
