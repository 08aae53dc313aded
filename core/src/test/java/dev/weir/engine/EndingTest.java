package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spi.Outcome;
import dev.weir.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EndingTest {
  private final Completion exchange = new Completion() {};
  private final List<Object> seen = new ArrayList<>();

  @Test
  void workRunsOnceAndTheLatestFirst() {
    assertThat(exchange.needsEnd()).isFalse();
    exchange.onEnd(outcome -> seen.add("slot " + outcome.status()));
    exchange.onEnd(outcome -> seen.add("breaker " + outcome.status()));
    assertThat(exchange.needsEnd()).isTrue();

    exchange.finish(Outcome.of(201));
    exchange.finish(Outcome.of(500));

    assertThat(seen).containsExactly("breaker 201", "slot 201");
    assertThat(exchange.needsEnd()).isFalse();
  }

  @Test
  void workThatComesAfterTheEndRunsAtOnce() {
    exchange.finish(Outcome.UNKNOWN);
    exchange.onEnd(seen::add);

    assertThat(seen).containsExactly(Outcome.UNKNOWN);
  }

  @Test
  void workThatThrowsStopsNoOther() {
    exchange.onEnd(seen::add);
    exchange.onEnd(
        outcome -> {
          throw new LinkageError("a secret");
        });

    try (var logs = new Logs()) {
      exchange.finish(Outcome.of(200));
      assertThat(logs.lines()).singleElement().asString().doesNotContain("a secret");
    }
    assertThat(seen).hasSize(1);
  }

  @Test
  void aBodyThatBrokeOffOutweighsItsStatus() {
    exchange.onEnd(outcome -> seen.add(outcome.kind()));
    exchange.cutShort(Outcome.cutShort(new UncheckedIOException(new IOException("Broken pipe"))));
    exchange.finish(Outcome.of(200));

    assertThat(seen).containsExactly(Outcome.Kind.CLIENT_GONE);
    assertThat(Outcome.cutShort(new IllegalStateException()).kind()).isEqualTo(Outcome.Kind.THROWN);
  }

  @Test
  void registeringAndFinishingMayRace() {
    var runs = new AtomicInteger();
    for (int round = 0; round < 2000; round++) {
      var racing = new Completion() {};
      IntStream.range(0, 4)
          .parallel()
          .forEach(
              i -> {
                racing.onEnd(outcome -> runs.incrementAndGet());
                racing.finish(Outcome.of(200));
              });
    }
    assertThat(runs).hasValue(8000);
  }
}
