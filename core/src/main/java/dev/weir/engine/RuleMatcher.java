package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.rule.Mode;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that one front end decides. It finds those that apply to a request. */
final class RuleMatcher {
  /**
   * A rule, and what it has to wait for.
   *
   * @param needsCaller whether it is decided only behind the application's sign-in
   * @param isOwn whether it belongs to this front end, so that no endpoint can lift it
   */
  record Entry(CompiledRule compiled, boolean needsCaller, boolean needsBody, boolean isOwn) {}

  final Settings settings;

  private final String frontEnd;
  private final List<CompiledCondition> consolePaths;
  private final Map<String, Entry> byName = new ConcurrentHashMap<>();
  private final Entry[] entries;
  private final RuleIndex index;
  private final ThrottledLog noRules = new ThrottledLog();

  RuleMatcher(
      String frontEnd,
      Settings settings,
      List<CompiledCondition> consolePaths,
      List<CompiledRule> all) {
    this.frontEnd = frontEnd;
    this.settings = settings;
    this.consolePaths = isProvider() ? List.of() : List.copyOf(consolePaths);
    all.forEach(this::add);
    List<Entry> own =
        all.stream().map(each -> byName.get(each.rule().name())).filter(Objects::nonNull).toList();
    this.entries = own.toArray(Entry[]::new);
    this.index = new RuleIndex(own.stream().map(entry -> entry.compiled.match).toList());
  }

  private boolean isProvider() {
    return frontEnd.equals(Settings.PROVIDER);
  }

  /** Lets endpoints name a rule, if it is decided here. */
  void add(CompiledRule compiled) {
    RuleDefinition rule = compiled.rule();
    String owner = settings.decidedAt().get(rule.name());
    if (rule.mode() == Mode.OFF || (owner != null && !owner.equals(frontEnd))) {
      return;
    }
    boolean needsCaller =
        isProvider() ? settings.readsCaller(rule) : settings.isPostponedAtFilter(rule);
    boolean isOwn = owner != null && !isProvider();
    byName.put(rule.name(), new Entry(compiled, needsCaller, rule.readsBody(), isOwn));
  }

  /** Offers the exchange each rule that may apply. */
  void match(Request request, Endpoint endpoint, HttpExchange exchange) {
    if (entries.length == 0 && byName.isEmpty() && isProvider() && settings.rules().isEmpty()) {
      noRules.once(
          () ->
              "Weir's JAX-RS provider has no rules so far. Put @RateLimit on a resource, or write rules in weir.yaml.");
    }
    var caller = new Caller(request, settings.proxies());
    if (exchange.isExempt(caller) || isForConsole(caller)) {
      return;
    }
    offerMatching(caller, exchange);
    Caller other = caller.onOtherPath();
    if (other != null) {
      offerMatching(other, exchange);
    }
    for (int i = 0; i < endpoint.rules.size(); i++) {
      Entry entry = byName.get(endpoint.rules.get(i));
      if (entry != null) {
        offer(
            entry,
            caller,
            CompiledCondition.ofHandler(endpoint.name),
            exchange,
            exchange.rules().size());
      }
    }
  }

  /** Goes by the method and the path alone, which no filter changes. */
  boolean hasRuleFor(Request request) {
    var caller = new Caller(request, settings.proxies());
    return !excusesRoute(settings.exempt(), caller)
        && Stream.of(entries)
            .map(Entry::compiled)
            .anyMatch(
                compiled ->
                    CompiledCondition.anyFitsRoute(compiled.match, caller)
                        && !excusesRoute(compiled.rule().except(), caller));
  }

  private static boolean excusesRoute(List<CompiledCondition> excuses, Caller caller) {
    return CompiledCondition.anyFitsRoute(
        excuses.stream().filter(excuse -> !excuse.hasTerms()).toList(), caller);
  }

  /** Unlike an exemption, this does not follow a forward, nor cover a WebSocket at such a path. */
  private boolean isForConsole(Caller caller) {
    return CompiledCondition.anyHolds(consolePaths, caller, CompiledCondition.ALWAYS)
        && caller.request().header("Sec-WebSocket-Version") == null;
  }

  private void offerMatching(Caller caller, HttpExchange exchange) {
    int earlier = exchange.rules().size(); // The index names no rule twice.
    for (int position : index.candidates(caller)) {
      offer(entries[position], caller, null, exchange, earlier);
    }
  }

  private static void offer(
      Entry entry,
      Caller caller,
      @Nullable CompiledCondition named,
      HttpExchange exchange,
      int earlier) {
    if (exchange.rules().has(entry.compiled, earlier)) {
      return;
    }
    if (!entry.needsCaller && !entry.needsBody) {
      apply(entry.compiled, caller, named, exchange);
    } else if (named != null || CompiledCondition.anyFitsRoute(entry.compiled.match, caller)) {
      exchange.postponed().add(entry, caller, named);
    }
  }

  /**
   * Adds a rule to the exchange if it matches, with its client's key.
   *
   * @param named stands for the rule's {@code match}, where an endpoint has named the rule
   */
  static void apply(
      CompiledRule compiled,
      Caller caller,
      @Nullable CompiledCondition named,
      HttpExchange exchange) {
    CompiledCondition matched =
        named != null ? named : CompiledCondition.firstMatch(compiled.match, caller);
    if (matched == null) {
      return;
    }
    if (CompiledCondition.anyHolds(compiled.rule().except(), caller, matched)) {
      exchange.add(AppliedRule.skipped(compiled)); // so that the exception holds for a forward too
      return;
    }
    KeyResolver keys = compiled.keys;
    List<String> clients = keys.readsBody ? keys.clients(caller, matched) : null;
    String client = clients != null ? clients.get(0) : keys.client(caller, matched);
    var first = new HttpAppliedRule(compiled, caller, matched, client, null, exchange.store);
    exchange.add(first);
    for (int i = 1; clients != null && i < clients.size(); i++) {
      exchange.add(
          new HttpAppliedRule(compiled, caller, matched, clients.get(i), first, exchange.store));
    }
  }
}
