package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore.Action;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue's own thread is never started here, as if it had ended or not been scheduled. */
class BatchQueueTest {
  private final BatchQueue<ChargeCall> queue =
      new BatchQueue<>(new SilentServer(), AnyBatch::new, new NoOwner());
  private Runnable whileCallerWaits = () -> {};

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingFailsACallThatItsCallerHandsOver(boolean closesFirst) {
    var counter = new Counter("api", Limit.of(1, Duration.ofHours(1)), ZoneOffset.UTC);
    var call = new ChargeCall(Action.TAKE, new Charge[] {new Charge(counter, "ann", 1)}, 0);
    whileCallerWaits = closesFirst ? queue::close : () -> {};

    queue.submit(call);
    if (!closesFirst) {
      queue.close();
    }

    assertThat(call.answer).isCompletedExceptionally();
  }

  private final class SilentServer implements ScriptRunner, ScriptRunner.Replies {
    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public Replies send(List<Run> runs) {
      return this;
    }

    @Override
    public boolean arriveWithin(int millis, int bytes) {
      whileCallerWaits.run();
      return false;
    }

    @Override
    public List<Object> get() {
      throw new AssertionError("a caller must not wait for this");
    }
  }

  private static final class AnyBatch implements Batch<ChargeCall> {
    private final List<ChargeCall> calls = new ArrayList<>();

    @Override
    public List<ChargeCall> calls() {
      return calls;
    }

    @Override
    public boolean add(ChargeCall call) {
      return calls.add(call);
    }

    @Override
    public ScriptRunner.Run encode(long now) {
      return new ScriptRunner.Run(List.of(), List.of(), false);
    }

    @Override
    public void read(
        Object reply, LongConsumer clock, Consumer<ChargeCall> done, Consumer<ChargeCall> again) {}
  }

  private static final class NoOwner implements BatchQueue.Owner<ChargeCall> {
    @Override
    public void failed(ChargeCall call, RuntimeException failure) {}

    @Override
    public boolean isNeeded() {
      return true;
    }

    @Override
    public void ended(BatchQueue<ChargeCall> queue) {}
  }
}
