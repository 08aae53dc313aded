package dev.weir.share;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SharesTest {
  private final Shares shares = new Shares();

  private long takeAllItMay(String client, long capacity) {
    while (shares.mayTake(client, 1, capacity - shares.total())) {
      shares.take(client, 1);
    }
    return shares.heldBy(client);
  }

  @Test
  void eachGreedyClientLeavesAQuarterOfWhatItFound() {
    assertThat(takeAllItMay("a", 64)).isEqualTo(48);
    assertThat(takeAllItMay("b", 64)).isEqualTo(12);
    assertThat(takeAllItMay("c", 64)).isEqualTo(3);
    assertThat(takeAllItMay("d", 64)).isEqualTo(1);
    assertThat(takeAllItMay("e", 64)).isZero();
  }

  @Test
  void oneClientNeverTakesTheLastOfSeveral() {
    for (long capacity = 2; capacity < 100; capacity++) {
      assertThat(takeAllItMay("a", capacity)).isBetween(1L, capacity - 1);
      shares.giveBack("a", capacity);
    }
  }

  @Test
  void theMostToTakeIsTheLastAmountWithinTheShare() {
    for (long held = 1; held < 40; held++) {
      for (long free = 0; free < 40; free++) {
        long most = Shares.mostToTake(held, free);
        assertThat(most == 0 || Shares.isWithinShare(held, most, free)).isTrue();
        assertThat(Shares.isWithinShare(held, most + 1, free)).isFalse();
      }
    }
  }

  @Test
  void aNewcomerTakesFromTheLargestUntilTheyAreLevel() {
    shares.take("large", 7);
    shares.take("small", 2);
    for (String from; (from = shares.toTakeFrom("new", 1)) != null; ) {
      shares.giveBack(from, 1);
      shares.take("new", 1);
    }
    assertThat(shares.heldBy("large")).isEqualTo(4);
    assertThat(shares.heldBy("new")).isEqualTo(3);
    assertThat(shares.heldBy("small")).isEqualTo(2);
    assertThat(shares.toTakeFrom("large", 1)).isNull();
  }

  @Test
  void aClientThatGivesBackTooMuchFreesNothingOfOthers() {
    shares.take("a", 5);
    shares.take("b", 1);
    shares.giveBack("a", 9);
    shares.giveBack("stranger", 9);
    assertThat(shares.total()).isEqualTo(1);
    assertThat(shares.largest()).isEqualTo("b");
    shares.giveBack("b", 1);
    assertThat(shares.largest()).isNull();
  }
}
