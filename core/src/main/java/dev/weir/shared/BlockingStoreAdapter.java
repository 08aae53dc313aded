package dev.weir.shared;

import dev.weir.spi.internal.Daemons;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.RemoteStore;
import dev.weir.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Calls a store that blocks on other threads, so that a caller can stop waiting for it. */
final class BlockingStoreAdapter implements RemoteStore {
  private final Store store;
  private final ThreadPoolExecutor pool = Daemons.pool("store");

  BlockingStoreAdapter(Store store) {
    this.store = store;
  }

  /** Never asked to READ, which only follows a refusal in another slot. */
  @Override
  public CompletableFuture<Boolean> send(Action action, Charge... charges) {
    var answer = new CompletableFuture<Boolean>();
    Future<?> task = pool.submit(() -> run(action, charges, answer));
    var unused = answer.whenComplete((fit, failure) -> task.cancel(answer.isCancelled()));
    return answer;
  }

  private void run(Action action, Charge[] charges, CompletableFuture<Boolean> answer) {
    try {
      if (action == Action.REFUND) {
        store.refund(charges);
      }
      answer.complete(action == Action.REFUND || store.charge(charges));
    } catch (Throwable e) {
      answer.completeExceptionally(e);
    }
  }

  @Override
  public void prepare(List<Counter> counters) {
    store.prepare(counters);
  }

  @Override
  public @Nullable Room room() {
    return store.room();
  }

  @Override
  public boolean isUnlimited() {
    return store.isUnlimited();
  }

  @Override
  public void awaitRoom() {
    store.awaitRoom();
  }

  @Override
  public void close() {
    pool.shutdownNow();
    store.close();
    Daemons.awaitEnd(pool);
  }
}
