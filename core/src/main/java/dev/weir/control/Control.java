package dev.weir.control;

import dev.weir.control.internal.Overrides;
import dev.weir.control.internal.RulesFileWatcher;
import dev.weir.engine.Engine;
import dev.weir.engine.LiveRule;
import dev.weir.http.Request;
import dev.weir.observe.Event;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.shared.SharedStore;
import dev.weir.spi.ThrottledLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Inspects and changes a running Weir.
 *
 * <pre>{@code
 * weir.control().override("rules.api.limit", "500/min", "on-call", Duration.ofHours(2));
 * }</pre>
 */
public final class Control {
  /**
   * The key whose value {@code degrade} sends all that an enforced rule matches to its fallback.
   */
  public static final String MASTER_SWITCH = "master-switch";

  /**
   * The rules that a request would meet.
   *
   * @param excepted those that match it, and whose {@code except} lets it by
   */
  public record Explanation(boolean isExempt, List<String> rules, List<String> excepted) {}

  private final Engine engine;
  private final RulesFileWatcher reloads;
  private final Overrides overrides;
  private final List<CompiledCondition> exempted = new CopyOnWriteArrayList<>();
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private final ThrottledLog watcherFailure = new ThrottledLog();

  /** Internal: applications call {@code weir.control()}. */
  public Control(Engine engine, RulesFileWatcher reloads, Overrides overrides) {
    this.engine = engine;
    this.reloads = reloads;
    this.overrides = overrides;
    engine.onChange(this::notifyWatchers);
  }

  /** The rules that there are now, in order. */
  public List<RuleStatus> rules() {
    return engine.rules().values().stream().map(RuleStatus::new).toList();
  }

  /** Which rules match a request. It charges nothing, and does not know of annotations. */
  public Explanation explain(Request request) {
    Settings settings = engine.settings();
    var caller = new Caller(request, settings.proxies());
    if (CompiledCondition.anyHolds(exempted, caller, CompiledCondition.ALWAYS)
        || CompiledCondition.anyHolds(settings.exempt(), caller, CompiledCondition.ALWAYS)) {
      return new Explanation(true, List.of(), List.of());
    }
    List<String> met = new ArrayList<>();
    List<String> excepted = new ArrayList<>();
    for (LiveRule live : engine.rules().values()) {
      RuleDefinition rule = live.compiled().rule();
      CompiledCondition matched =
          CompiledCondition.firstMatch(Objects.requireNonNullElse(rule.match(), List.of()), caller);
      if (matched != null && rule.mode() != Mode.OFF) {
        (CompiledCondition.anyHolds(rule.except(), caller, matched) ? excepted : met)
            .add(rule.name());
      }
    }
    return new Explanation(false, met, excepted);
  }

  /**
   * Changes a setting until that is undone, on all nodes that share the store.
   *
   * @param key {@link #MASTER_SWITCH}, or {@code rules.NAME.} and one of {@code limit}, {@code
   *     plans.PLAN}, {@code concurrency}, {@code mode} and {@code breaker}
   * @param value as in a rules file; for a breaker, {@code open} or {@code closed}
   * @param who goes into the log
   * @throws IllegalArgumentException with the cause, if it cannot be made; nothing has changed then
   */
  public void override(String key, String value, String who) {
    overrides.put(key, value, who, null);
  }

  /** The same, for a while. */
  public void override(String key, String value, String who, Duration life) {
    overrides.put(key, value, who, Objects.requireNonNull(life, "life"));
  }

  /** Ends an override, and says whether there was one. */
  public boolean undo(String key, String who) {
    return overrides.undo(key, who);
  }

  /** The overrides that have been made, on any node, and not ended. */
  public List<Change> overrides() {
    return overrides.all();
  }

  public boolean isMasterSwitchOn() {
    return overrides().stream().anyMatch(change -> change.key().equals(MASTER_SWITCH));
  }

  /** Why an override has no effect, as after a reload that conflicts with it. */
  public Optional<String> problem(Change override) {
    return Optional.ofNullable(overrides.problem(override));
  }

  /** Whether the overrides are in the shared store, as they are not yet during an outage. */
  public boolean areOverridesShared() {
    return overrides.areShared();
  }

  /** Whether usage is counted in a shared store, and not in this node's memory. */
  public boolean isStoreShared() {
    return engine.services().store() instanceof SharedStore;
  }

  /** Whether this node finds the shared store, or one of its servers, in an outage. */
  public boolean isStoreDown() {
    return engine.services().store().isDown();
  }

  /** Whether there is a rules file on disk, whose edits apply by themselves. */
  public boolean isReloading() {
    return reloads.isWatching();
  }

  /** Why the rules file, as it is now, is not in force. */
  public Optional<String> reloadProblem() {
    return Optional.ofNullable(reloads.problem());
  }

  /** The edits that were refused since this node's start. */
  public long failedReloads() {
    return reloads.failures();
  }

  /** The settings that the rules file has changed, and that apply only after a restart. */
  public List<String> needRestart() {
    return reloads.needRestart();
  }

  /** Adds a listener. It runs on the thread of the request, so keep it quick; it may throw. */
  public void addListener(Consumer<Event> listener) {
    engine.services().events().add(listener);
  }

  public void removeListener(Consumer<Event> listener) {
    engine.services().events().remove(listener);
  }

  /**
   * Adds what runs after a reload, an override or an annotation has changed {@link #rules}. Unlike
   * a listener, it costs requests nothing. It may throw, but must not change the rules itself.
   */
  public void addRulesWatcher(Runnable watcher) {
    watchers.add(watcher);
  }

  public void removeRulesWatcher(Runnable watcher) {
    watchers.remove(watcher);
  }

  private void notifyWatchers() {
    for (Runnable watcher : watchers) {
      try {
        watcher.run();
      } catch (Throwable e) {
        watcherFailure.sampled(
            count -> "A watcher of Weir's rules threw " + ThrottledLog.describe(e));
      }
    }
  }

  /** Keeps all filters' rules off an operator's paths, as {@code /weir/*}, whatever is reloaded. */
  public void exempt(String... paths) {
    List<CompiledCondition> conditions =
        Stream.of(paths).map(path -> (CompiledCondition) Condition.path(path)).toList();
    exempted.addAll(conditions);
    engine.exempt(conditions);
  }
}
