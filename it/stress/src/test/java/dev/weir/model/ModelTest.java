package dev.weir.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The first seeds of the model. {@code it/stress/model} plays as many as there is time for. */
class ModelTest {
  private static final int SEEDS = 64;

  @Test
  void theEngineKeepsItsPromises() throws InterruptedException {
    ModelRuns.Result result = ModelRuns.play(0, seed -> seed < SEEDS);

    assertThat(result.failures()).isEmpty();
    assertThat(result.runs()).isEqualTo(SEEDS);
  }
}
