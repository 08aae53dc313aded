package dev.weir.engine;

import dev.weir.http.BadBody;
import dev.weir.http.Request;
import dev.weir.observe.Notice;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rules that one front end decides, and which of them a request meets. */
final class Routes {
  /** A rule, and whether it is better decided behind the application's authentication. */
  private record Route(Guard guard, boolean isLate, boolean readsBody) {}

  private final String frontEnd;
  private final Settings settings;
  private final List<Condition> operatorsPaths;
  private final Map<String, Route> named = new ConcurrentHashMap<>();
  private final Route[] routes;
  private final RuleIndex index;
  private final Notice noRules = new Notice();

  Routes(String frontEnd, Settings settings, List<Condition> operatorsPaths, List<Guard> all) {
    this.operatorsPaths = List.copyOf(operatorsPaths);
    this.frontEnd = frontEnd;
    this.settings = settings;
    all.forEach(this::add);
    List<Route> own =
        all.stream().map(guard -> named.get(guard.rule().name())).filter(Objects::nonNull).toList();
    this.routes = own.toArray(Route[]::new);
    this.index = new RuleIndex(own.stream().map(route -> match(route.guard.rule())).toList());
  }

  Settings settings() {
    return settings;
  }

  boolean isProvider() {
    return frontEnd.equals(Settings.PROVIDER);
  }

  /** Lets handlers name a rule, if it is decided here. */
  void add(Guard guard) {
    Rule rule = guard.rule();
    String place = settings.decidedAt().get(rule.name());
    if (rule.mode() == Mode.OFF || (place != null && !place.equals(frontEnd))) {
      return;
    }
    boolean readsIdentity =
        rule.readsIdentity() || settings.exempt().stream().anyMatch(Condition::readsIdentity);
    boolean isLate =
        isProvider() ? readsIdentity : place == null && (readsIdentity || rule.readsTemplate());
    named.put(rule.name(), new Route(guard, isLate, rule.readsBody()));
  }

  /**
   * Finds the rules that apply, and that the request has not met before.
   *
   * @param isEarly whether a request will be decided again when its identity is known
   */
  Meeting meet(Request request, Handler handler, Passage passage, Predicate<Request> isEarly) {
    if (named.isEmpty() && isProvider() && settings.rules().isEmpty()) {
      noRules.once(
          () ->
              "Weir's JAX-RS provider has no rules so far. Put @RateLimit on a resource, or write rules in weir.yaml.");
    }
    var meeting = new Meeting(new Caller(request, settings.proxies()), handler, passage, isEarly);
    if (passage.isExempt() || isExempt(meeting.caller)) {
      passage.exempt();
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
    } catch (BadBody bad) {
      return false;
    }
  }

  private static List<Condition> match(Rule rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }

  /** One request at one gate. */
  final class Meeting {
    Demands demands = Demands.NONE;
    private final Caller caller;
    private final Handler handler;
    private final Passage passage;
    private final Predicate<Request> isEarly;
    private boolean hasBodyRules;
    private boolean isAtBody;

    private Meeting(Caller caller, Handler handler, Passage passage, Predicate<Request> isEarly) {
      this.caller = caller;
      this.handler = handler;
      this.passage = passage;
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
      demands = Demands.NONE;
      passage.awaitsUpload(true);
      try {
        gather();
      } finally {
        passage.awaitsUpload(false);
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
          offer(route, passage.demands().size(), caller, handler.route);
        }
      }
    }

    private void match(Caller caller) {
      int met = passage.demands().size(); // The index names no rule twice.
      for (int position : index.candidates(caller)) {
        offer(routes[position], met, caller, null);
      }
    }

    /** Meets a rule now, or notes it for later, unless one of the first {@code met} is its own. */
    private void offer(Route route, int met, Caller caller, @Nullable Condition named) {
      if (passage.demands().hasRule(route.guard.rule(), met)) {
        return;
      }
      if (route.isLate && isEarly.test(caller.request())) {
        passage.leaveRules();
      } else if (route.readsBody == isAtBody) {
        meet(route.guard, caller, named);
      } else {
        hasBodyRules |= route.readsBody;
      }
    }

    /** {@code named} stands for the match, where a handler has named the rule. */
    private void meet(Guard guard, Caller caller, @Nullable Condition named) {
      Rule rule = guard.rule();
      try {
        Condition matched =
            named != null ? named : Condition.firstMatch(Routes.match(rule), caller);
        if (matched != null && Condition.excuse(rule.except(), caller, matched)) {
          passage.add(new Demand(guard));
        } else if (matched != null) {
          add(guard, caller, matched);
        }
      } catch (BadBody bad) {
        if (rule.mode() != Mode.SHADOW && !passage.isAnswered()) {
          throw bad;
        }
      }
    }

    private void add(Guard guard, Caller caller, Condition matched) {
      List<String> clients =
          guard.billing.readsBody ? guard.billing.clients(caller, matched) : null;
      String client = clients != null ? clients.get(0) : guard.billing.client(caller, matched);
      var first = new RequestDemand(guard, caller, matched, client, null, passage.store);
      add(first);
      for (int i = 1; clients != null && i < clients.size(); i++) {
        add(new RequestDemand(guard, caller, matched, clients.get(i), first, passage.store));
      }
    }

    private void add(Demand demand) {
      boolean areAll = demands.size() == passage.demands().size();
      passage.add(demand);
      demands = areAll ? passage.demands() : demands.plus(demand);
    }
  }
}
