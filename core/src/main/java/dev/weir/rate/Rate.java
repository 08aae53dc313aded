package dev.weir.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.store.Charge;
import dev.weir.store.Counter;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.time.ZoneId;
import java.util.List;
import java.util.StringJoiner;

/** A rule's limits, ready to be charged and described. */
public final class Rate {
  /** For the two headers that seldom differ from one request to the next. */
  public final Digits limitText = new Digits();

  public final Digits resetText = new Digits();

  private final Counter[] counters;
  private final List<String> names;
  private final String policies;

  public Rate(Rule rule, ZoneId zone, OnStoreFailure onFailure) {
    List<Limit> limits = rule.limits();
    counters =
        limits.stream()
            .map(l -> new Counter(rule.name(), l, zone, onFailure))
            .toArray(Counter[]::new);
    // A structured header's strings are ASCII.
    String name = URLEncoder.encode(rule.name(), UTF_8).replace('+', ' ');
    names = limits.stream().map(l -> limits.size() == 1 ? name : name + "-" + l.shape()).toList();
    var list = new StringJoiner(", ");
    for (int i = 0; i < counters.length; i++) {
      list.add('"' + names.get(i) + "\";q=" + limits.get(i).capacity() + window(limits.get(i)));
    }
    policies = list.toString();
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

  /** The name of each limit in headers and problem reports. */
  public List<String> names() {
    return names;
  }

  /** One charge for each limit. */
  public Charge[] charges(String client, long cost) {
    if (counters.length == 1) {
      return new Charge[] {new Charge(counters[0], client, cost)};
    }
    var charges = new Charge[counters.length];
    for (int i = 0; i < charges.length; i++) {
      charges[i] = new Charge(counters[i], client, cost);
    }
    return charges;
  }

  /** Adds the members of {@code RateLimit-Policy} and {@code RateLimit} for these charges. */
  public void describe(Charge[] charges, StringJoiner policy, StringJoiner state) {
    policy.add(policies);
    for (int i = 0; i < charges.length; i++) {
      Charge charge = charges[i];
      if (charge.isReported()) {
        long seconds = Charges.seconds(charge.moreIn());
        state.add('"' + names.get(i) + "\";r=" + charge.remaining() + ";t=" + seconds);
      }
    }
  }
}
