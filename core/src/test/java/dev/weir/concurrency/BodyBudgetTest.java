package dev.weir.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.concurrency.BodyBudget.Claim;
import dev.weir.store.Time;
import dev.weir.wait.Waiters;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class BodyBudgetTest {
  private static final int MIB = 1 << 20;

  private static BodyBudget onHeapOf(long mebibytes) {
    return new BodyBudget(mebibytes * MIB, new Waiters(Time.system()));
  }

  private static int countOf(BooleanSupplier take) {
    int count = 0;
    while (count < 10_000 && take.getAsBoolean()) {
      count++;
    }
    return count;
  }

  @Test
  void theMemoryFollowsTheHeapAndOneClientLeavesAQuarter() {
    BodyBudget budget = onHeapOf(240);

    assertThat(countOf(() -> budget.buffer("a").trySet(budget.toHold(MIB)))).isEqualTo(15);
    assertThat(countOf(() -> budget.buffer("b").trySet(budget.toHold(MIB)))).isEqualTo(3);
    assertThat(countOf(() -> budget.search("a").trySet(budget.toSearch(MIB)))).isEqualTo(1);
    assertThat(budget.search("b").trySet(budget.toSearch(MIB))).isTrue();
  }

  @Test
  void aLoneRequestFitsOnAnyHeapAndLeavesRoom() {
    BodyBudget budget = onHeapOf(8);
    Claim growing = budget.buffer("a");

    for (int bytes : new int[] {16 << 10, MIB, 32 * MIB}) {
      assertThat(growing.trySet(budget.toHold(bytes))).isTrue();
    }
    assertThat(budget.search("a").trySet(budget.toSearch(2 * MIB))).isTrue();
    assertThat(budget.buffer("b").trySet(budget.toHold(MIB))).isTrue();
  }

  @Test
  void aClosedClaimGivesBackOnceAndTakesNoMore() {
    BodyBudget budget = onHeapOf(240);
    Claim closed = budget.buffer("a");
    closed.trySet(budget.toHold(MIB));
    budget.buffer("a").trySet(budget.toHold(MIB));

    closed.close();
    closed.close();
    closed.trySet(budget.toHold(MIB));

    assertThat(countOf(() -> budget.buffer("a").trySet(budget.toHold(MIB)))).isEqualTo(14);
  }

  @Test
  void aLargerMaxWaitingAllowsMoreUploads() {
    BodyBudget budget = onHeapOf(240);

    assertThat(countOf(() -> budget.upload("a", List.of()).trySet(1))).isEqualTo(48);
    budget.allow(400);
    assertThat(countOf(() -> budget.upload("a", List.of()).trySet(1))).isEqualTo(300 - 48);
  }
}
