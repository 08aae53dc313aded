package dev.weir.engine;

import dev.weir.body.BadBodyException;
import dev.weir.http.Request;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rules that one front end decides, and which of them a request meets. */
final class RuleMatcher {
  /** A rule, and whether it is better decided behind the application's authentication. */
  private record Route(CompiledRule compiled, boolean isLate, boolean readsBody) {}

  private final String frontEnd;
  private final Settings settings;
  private final List<Condition> operatorsPaths;
  private final Map<String, Route> named = new ConcurrentHashMap<>();
  private final Route[] routes;
  private final RuleIndex index;
  private final ThrottledLog noRules = new ThrottledLog();

  RuleMatcher(
      String frontEnd, Settings settings, List<Condition> operatorsPaths, List<CompiledRule> all) {
    this.operatorsPaths = List.copyOf(operatorsPaths);
    this.frontEnd = frontEnd;
    this.settings = settings;
    all.forEach(this::add);
    List<Route> own =
        all.stream()
            .map(compiled -> named.get(compiled.rule().name()))
            .filter(Objects::nonNull)
            .toList();
    this.routes = own.toArray(Route[]::new);
    this.index = new RuleIndex(own.stream().map(route -> match(route.compiled.rule())).toList());
  }

  Settings settings() {
    return settings;
  }

  boolean isProvider() {
    return frontEnd.equals(Settings.PROVIDER);
  }

  /** Lets handlers name a rule, if it is decided here. */
  void add(CompiledRule compiled) {
    Rule rule = compiled.rule();
    String place = settings.decidedAt().get(rule.name());
    if (rule.mode() == Mode.OFF || (place != null && !place.equals(frontEnd))) {
      return;
    }
    boolean readsIdentity =
        rule.readsIdentity() || settings.exempt().stream().anyMatch(Condition::readsIdentity);
    boolean isLate =
        isProvider() ? readsIdentity : place == null && (readsIdentity || rule.readsTemplate());
    named.put(rule.name(), new Route(compiled, isLate, rule.readsBody()));
  }

  /**
   * Finds the rules that apply, and that the request has not met before.
   *
   * @param isEarly whether a request will be decided again when its identity is known
   */
  Meeting meet(
      Request request, EndpointRules handler, HttpExchange exchange, Predicate<Request> isEarly) {
    if (named.isEmpty() && isProvider() && settings.rules().isEmpty()) {
      noRules.once(
          () ->
              "Weir's JAX-RS provider has no rules so far. Put @RateLimit on a resource, or write rules in weir.yaml.");
    }
    var meeting = new Meeting(new Caller(request, settings.proxies()), handler, exchange, isEarly);
    if (exchange.isExempt() || isExempt(meeting.caller)) {
      exchange.exempt();
    } else if (!isOperators(meeting.caller)) {
      meeting.gather();
    }
    return meeting;
  }

  /**
   * Unlike an exemption, this does not follow a forward. Endpoints have their own idea of paths.
   */
  private boolean isOperators(Caller caller) {
    return Condition.excuse(operatorsPaths, caller, Condition.always())
        && caller.request().header("Sec-WebSocket-Version") == null;
  }

  private boolean isExempt(Caller caller) {
    try {
      return Condition.excuse(settings.exempt(), caller, Condition.always());
    } catch (BadBodyException bad) {
      return false;
    }
  }

  private static List<Condition> match(Rule rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }

  /** One request at one gate. */
  final class Meeting {
    AppliedRules demands = AppliedRules.NONE;
    private final Caller caller;
    private final EndpointRules handler;
    private final HttpExchange exchange;
    private final Predicate<Request> isEarly;
    private boolean hasBodyRules;
    private boolean isAtBody;

    private Meeting(
        Caller caller, EndpointRules handler, HttpExchange exchange, Predicate<Request> isEarly) {
      this.caller = caller;
      this.handler = handler;
      this.exchange = exchange;
      this.isEarly = isEarly;
    }

    /**
     * Goes on to the rules that read the body, and says whether there are any. They come last, so
     * that the others bound who has a body read.
     *
     * @throws BadBody if a rule that is enforced needs a key from a body that cannot give it
     */
    boolean goOnToBody() {
      if (!hasBodyRules || isAtBody) {
        return false;
      }
      isAtBody = true;
      demands = AppliedRules.NONE;
      exchange.awaitsUpload(true);
      try {
        gather();
      } finally {
        exchange.awaitsUpload(false);
      }
      return true;
    }

    private void gather() {
      match(caller);
      Caller other = caller.onOtherPath();
      if (other != null) {
        match(other);
      }
      for (int i = 0; i < handler.rules.size(); i++) {
        Route route = named.get(handler.rules.get(i));
        if (route != null) {
          offer(route, exchange.demands().size(), caller, handler.route);
        }
      }
    }

    private void match(Caller caller) {
      int met = exchange.demands().size(); // The index names no rule twice.
      for (int position : index.candidates(caller)) {
        offer(routes[position], met, caller, null);
      }
    }

    /** Meets a rule now, or notes it for later, unless one of the first {@code met} is its own. */
    private void offer(Route route, int met, Caller caller, @Nullable Condition named) {
      if (exchange.demands().hasRule(route.compiled.rule(), met)) {
        return;
      }
      if (route.isLate && isEarly.test(caller.request())) {
        exchange.leaveRules();
      } else if (route.readsBody == isAtBody) {
        meet(route.compiled, caller, named);
      } else {
        hasBodyRules |= route.readsBody;
      }
    }

    /** {@code named} stands for the match, where a handler has named the rule. */
    private void meet(CompiledRule compiled, Caller caller, @Nullable Condition named) {
      Rule rule = compiled.rule();
      try {
        Condition matched =
            named != null ? named : Condition.firstMatch(RuleMatcher.match(rule), caller);
        if (matched != null && Condition.excuse(rule.except(), caller, matched)) {
          exchange.add(new AppliedRule(compiled));
        } else if (matched != null) {
          add(compiled, caller, matched);
        }
      } catch (BadBodyException bad) {
        if (rule.mode() != Mode.SHADOW && !exchange.isAnswered()) {
          throw bad;
        }
      }
    }

    private void add(CompiledRule compiled, Caller caller, Condition matched) {
      List<String> clients =
          compiled.keys.readsBody ? compiled.keys.clients(caller, matched) : null;
      String client = clients != null ? clients.get(0) : compiled.keys.client(caller, matched);
      var first = new HttpAppliedRule(compiled, caller, matched, client, null, exchange.store);
      add(first);
      for (int i = 1; clients != null && i < clients.size(); i++) {
        add(new HttpAppliedRule(compiled, caller, matched, clients.get(i), first, exchange.store));
      }
    }

    private void add(AppliedRule demand) {
      boolean areAll = demands.size() == exchange.demands().size();
      exchange.add(demand);
      demands = areAll ? exchange.demands() : demands.plus(demand);
    }
  }
}
