package dev.weir.testing;

import java.util.random.RandomGenerator;

/** A simulated pool of workers behind an unbounded queue, with its mean service time. */
public record Backend(int pool, int millis, Times times) {

  /** How service times are spread. */
  public enum Times {
    CONSTANT,
    EXPONENTIAL,
    /** Log-normal: the 99th percentile is 33 times the median. */
    HEAVY
  }

  long micros() {
    return millis * 1000L;
  }

  double drawMicros(RandomGenerator random) {
    double sigma = 1.5;
    return micros()
        * switch (times) {
          case CONSTANT -> 1;
          case EXPONENTIAL -> random.nextExponential();
          case HEAVY -> Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
        };
  }
}
