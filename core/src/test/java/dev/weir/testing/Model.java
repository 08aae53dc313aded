package dev.weir.testing;

import dev.weir.rule.Limit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** What a limit means, worked out the slow way from every charge that it has admitted. */
final class Model {
  /** Compared by identity, so that one of two alike can be withdrawn. */
  static final class Admitted {
    final long at;
    final long cost;

    Admitted(long at, long cost) {
      this.at = at;
      this.cost = cost;
    }
  }

  private final Limit limit;
  private final List<Admitted> history = new ArrayList<>();

  Model(Limit limit) {
    this.limit = limit;
  }

  Admitted admit(long at, long cost) {
    var admitted = new Admitted(at, cost);
    history.add(admitted);
    return admitted;
  }

  /** Makes it as if the charge had never been. */
  void withdraw(Admitted admitted) {
    history.remove(admitted);
  }

  /** The permits in use, where a sliding window's come back this much late. */
  long used(long now, long late) {
    long period = limit.periodMicros();
    return switch (limit.algorithm()) {
      case SLIDING ->
          history.stream().filter(a -> now < a.at + period + late).mapToLong(a -> a.cost).sum();
      case FIXED ->
          history.stream().filter(a -> a.at / period == now / period).mapToLong(a -> a.cost).sum();
      case BURST, PACED -> level(now);
    };
  }

  private long level(long now) {
    BigInteger permit = BigInteger.valueOf(limit.periodMicros());
    BigInteger level = BigInteger.ZERO;
    long last = 0;
    for (Admitted admitted : history) {
      level =
          drain(level, admitted.at - last).add(permit.multiply(BigInteger.valueOf(admitted.cost)));
      last = admitted.at;
    }
    return drain(level, now - last)
        .add(permit)
        .subtract(BigInteger.ONE)
        .divide(permit)
        .longValueExact();
  }

  private BigInteger drain(BigInteger level, long micros) {
    return level
        .subtract(BigInteger.valueOf(micros).multiply(BigInteger.valueOf(limit.count())))
        .max(BigInteger.ZERO);
  }
}
