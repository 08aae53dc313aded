package dev.weir.engine;

import dev.weir.rate.Charges;
import dev.weir.rate.CompiledLimits;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.Mode;
import dev.weir.store.Charge;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Describes the limits that a request has met. A banned client has no permit left in any. */
final class LimitHeaders {
  private LimitHeaders() {}

  /** Returns the name of one of the headers, or null if there are none. */
  static @Nullable String write(
      Set<HeaderStyle> styles,
      AppliedRules rules,
      long bannedSeconds,
      BiConsumer<String, String> set) {
    boolean hasPlain =
        styles.contains(HeaderStyle.X_RATELIMIT) && writeTightest(rules, bannedSeconds, set);
    boolean hasIetf = styles.contains(HeaderStyle.IETF) && writeAll(rules, bannedSeconds, set);
    return hasIetf ? "RateLimit" : hasPlain ? "X-RateLimit-Limit" : null;
  }

  private static boolean writeTightest(
      AppliedRules rules, long bannedSeconds, BiConsumer<String, String> set) {
    Charge tightest = null;
    CompiledLimits limits = null;
    for (int i = 0; i < rules.size(); i++) {
      AppliedRule rule = rules.get(i);
      Charge tighter =
          rule.mode() == Mode.ENFORCE ? Charges.tightest(tightest, rule.charges) : tightest;
      limits = tighter == tightest ? limits : rule.limits;
      tightest = tighter;
    }
    if (tightest == null || limits == null) {
      return false;
    }
    long remaining = bannedSeconds > 0 ? 0 : tightest.remaining();
    long reset = Charges.seconds(tightest.resetAt());
    if (bannedSeconds > 0) {
      reset = Math.max(reset, Charges.seconds(tightest.epoch()) + bannedSeconds);
    }
    set.accept("X-RateLimit-Limit", limits.limitText.of(tightest.capacity()));
    set.accept("X-RateLimit-Remaining", Long.toString(remaining));
    set.accept("X-RateLimit-Reset", limits.resetText.of(reset));
    return true;
  }

  private static boolean writeAll(
      AppliedRules rules, long bannedSeconds, BiConsumer<String, String> set) {
    var policy = new StringJoiner(", ");
    var state = new StringJoiner(", ");
    for (AppliedRule rule : rules) {
      boolean isExtraKey = rule instanceof HttpAppliedRule request && request.isExtraKey;
      if (rule.mode() == Mode.ENFORCE && rule.charges.length > 0 && !isExtraKey) {
        rule.limits.describe(rule.charges, bannedSeconds, policy, state);
      }
    }
    if (state.length() == 0) {
      return false;
    }
    set.accept("RateLimit-Policy", policy.toString());
    set.accept("RateLimit", state.toString());
    return true;
  }
}
