package dev.weir.control.internal;

import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.config.LongLimits;
import dev.weir.config.OverrideParser;
import dev.weir.config.Spelling;
import dev.weir.control.Change;
import dev.weir.control.Control;
import dev.weir.engine.Engine;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Applies the overrides to the configured rules, and notes those that do not fit their rule. */
final class OverriddenRules {
  private final Engine engine;
  private final BooleanSupplier isStoreChosen;

  /** By key, why an override has no effect, as after a reload that conflicts with it. */
  private final Map<String, String> problems = new ConcurrentHashMap<>();

  OverriddenRules(Engine engine, BooleanSupplier isStoreChosen) {
    this.isStoreChosen = isStoreChosen;
    this.engine = engine;
  }

  /** Puts these in force, also for the rules of later reloads. */
  void apply(Map<String, Change> changes) {
    boolean degradesAll = changes.containsKey(Control.MASTER_SWITCH);
    problems.keySet().retainAll(changes.keySet());
    engine.override(
        written -> {
          RuleDefinition rule = withOverrides(written, changes.values(), this::recordProblem);
          return degradesAll && rule.mode() == Mode.ENFORCE
              ? rule.with(builder -> builder.mode(Mode.DEGRADE))
              : rule;
        });
  }

  /** The rule that an override changes; null for the master switch. */
  static @Nullable String ruleOf(Change change) {
    return change.key().equals(Control.MASTER_SWITCH) ? null : OverrideParser.rule(change.key());
  }

  @Nullable String problem(Change change) {
    String rule = ruleOf(change);
    return rule == null || engine.rules().containsKey(rule)
        ? problems.get(change.key())
        : "there is no such rule any more";
  }

  /** Throws if a new change, which is among {@code all}, is invalid or invalidates another. */
  void check(Change change, Collection<Change> all) {
    String name = ruleOf(change);
    if (name == null) {
      require(change.value().equals("degrade"), "The master switch is set to degrade, or undone.");
      return;
    }
    RuleDefinition rule = engine.written(name);
    if (rule == null) {
      throw Spelling.noSuchRule(name, engine.rules().keySet());
    }
    withOverrides(
        rule,
        all,
        (key, problem) -> {
          if (problem != null && (key.equals(change.key()) || !problems.containsKey(key))) {
            throw problem;
          }
        });
  }

  /** The rule with the overrides that fit it. {@code outcome} gets each key, with any problem. */
  private RuleDefinition withOverrides(
      RuleDefinition written,
      Collection<Change> changes,
      BiConsumer<String, @Nullable IllegalArgumentException> outcome) {
    RuleDefinition rule = written;
    for (Change change : changes) {
      if (change.key().startsWith("rules." + written.name() + ".")) {
        IllegalArgumentException problem = null;
        try {
          RuleDefinition next = OverrideParser.apply(rule, change.key(), change.value());
          if (!isStoreChosen.getAsBoolean()) {
            LongLimits.refuse(next);
          }
          rule = next;
        } catch (IllegalArgumentException e) {
          problem = e;
        }
        outcome.accept(change.key(), problem);
      }
    }
    return rule;
  }

  private void recordProblem(String key, @Nullable IllegalArgumentException problem) {
    if (problem == null) {
      problems.remove(key);
    } else if (problems.put(key, String.valueOf(problem.getMessage())) == null) {
      ThrottledLog.LOG.log(Level.WARNING, "Weir sets an override aside. " + problem.getMessage());
    }
  }
}
