package dev.weir.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.rule.Limit;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import dev.weir.store.Store;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one plan of a rule, which a request must all pass. It makes their charges, and the
 * text of their headers.
 */
public final class CompiledLimits {
  /** For the two headers that seldom differ from one request to the next. */
  public final CachedNumberText limitText = new CachedNumberText();

  public final CachedNumberText resetText = new CachedNumberText();

  private final String name;
  private final Counter[] counters;
  private final String[] names;
  private final String[] policies;
  private final @Nullable Counter only;
  private final Consumer<Charge> direct;

  CompiledLimits(String rule, List<Counter> all, Store store) {
    // A structured header's strings are ASCII.
    name = URLEncoder.encode(rule, UTF_8).replace('+', ' ');
    counters = all.toArray(Counter[]::new);
    names = new String[counters.length];
    policies = new String[counters.length];
    for (int i = 0; i < counters.length; i++) {
      Limit limit = counters[i].limit();
      names[i] = counters.length == 1 ? name : name + "-" + limit.shape();
      policies[i] = '"' + names[i] + "\";q=" + limit.capacity() + window(limit);
    }
    only = counters.length == 1 ? counters[0] : null;
    direct = only == null ? store::charge : store.direct(only);
  }

  /** The time in which the capacity comes back, where that is a number of whole seconds. */
  private static String window(Limit limit) {
    BigInteger micros = BigInteger.valueOf(limit.periodMicros());
    BigInteger perSecond = BigInteger.valueOf(Charges.MICROS_PER_SECOND);
    if (limit.isBucket()) {
      micros = micros.multiply(BigInteger.valueOf(limit.capacity()));
      perSecond = perSecond.multiply(BigInteger.valueOf(limit.count()));
    }
    BigInteger[] seconds = micros.divideAndRemainder(perSecond);
    return seconds[0].signum() > 0 && seconds[1].signum() == 0 ? ";w=" + seconds[0] : "";
  }

  public List<Counter> counters() {
    return List.of(counters);
  }

  /** The counter, if there is just one. */
  public @Nullable Counter only() {
    return only;
  }

  /** Charges the {@link #only} counter, without the store's look-up of it. */
  public void chargeOnly(Charge charge) {
    direct.accept(charge);
  }

  /** What headers and problem reports call the charge at this index. */
  public String name(int index) {
    return index < names.length ? names[index] : name;
  }

  /** One charge for each limit. */
  public Charge[] charges(String client, long cost) {
    if (only != null) {
      return new Charge[] {new Charge(only, client, cost)};
    }
    var charges = new Charge[counters.length];
    for (int i = 0; i < charges.length; i++) {
      charges[i] = new Charge(counters[i], client, cost);
    }
    return charges;
  }

  /**
   * Adds the members of {@code RateLimit-Policy} and {@code RateLimit} for these charges.
   *
   * @param bannedFor the seconds for which none of the permits can be had, or 0
   */
  public void describe(Charge[] charges, long bannedFor, StringJoiner policy, StringJoiner state) {
    for (int i = 0; i < counters.length; i++) {
      Charge charge = charges[i];
      if (counters[i].isHidden()) {
        continue;
      }
      policy.add(policies[i]);
      if (charge.isReported()) {
        long remaining = bannedFor > 0 ? 0 : charge.remaining();
        long seconds = bannedFor > 0 ? bannedFor : Charges.seconds(charge.moreIn());
        // Draft 12 renames r and t to a and w. A client skips the pair that it does not know.
        state.add(
            '"' + names[i] + "\";r=" + remaining + ";t=" + seconds + ";a=" + remaining + ";w="
                + seconds);
      }
    }
  }
}
