package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.http.Outcome;
import dev.weir.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EndingTest {
  private final Ending passage = new Ending() {};
  private final List<Object> seen = new ArrayList<>();

  @Test
  void workRunsOnceAndTheLatestFirst() {
    assertThat(passage.needsEnd()).isFalse();
    passage.onEnd(outcome -> seen.add("slot " + outcome.status()));
    passage.onEnd(outcome -> seen.add("breaker " + outcome.status()));
    assertThat(passage.needsEnd()).isTrue();

    passage.finish(Outcome.of(201));
    passage.finish(Outcome.of(500));

    assertThat(seen).containsExactly("breaker 201", "slot 201");
    assertThat(passage.needsEnd()).isFalse();
  }

  @Test
  void workThatComesAfterTheEndRunsAtOnce() {
    passage.finish(Outcome.UNKNOWN);
    passage.onEnd(seen::add);

    assertThat(seen).containsExactly(Outcome.UNKNOWN);
  }

  @Test
  void workThatThrowsStopsNoOther() {
    passage.onEnd(seen::add);
    passage.onEnd(
        outcome -> {
          throw new LinkageError("a secret");
        });

    try (var logs = new Logs()) {
      passage.finish(Outcome.of(200));
      assertThat(logs.lines()).singleElement().asString().doesNotContain("a secret");
    }
    assertThat(seen).hasSize(1);
  }

  @Test
  void aBodyThatBrokeOffOutweighsItsStatus() {
    passage.onEnd(outcome -> seen.add(outcome.kind()));
    passage.cutShort(new UncheckedIOException(new IOException("Broken pipe")));
    passage.finish(Outcome.of(200));

    assertThat(seen).containsExactly(Outcome.Kind.CLIENT_GONE);
    assertThat(Outcome.cutShort(new IllegalStateException()).kind()).isEqualTo(Outcome.Kind.THROWN);
  }

  @Test
  void registeringAndFinishingMayRace() {
    var runs = new AtomicInteger();
    for (int round = 0; round < 2000; round++) {
      var racing = new Ending() {};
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
