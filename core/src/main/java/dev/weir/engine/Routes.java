package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.observe.Notice;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The rules that one front end decides, and which of them a request meets. */
final class Routes {
  /** A rule, and whether it is better decided behind the application's authentication. */
  private record Route(Guard guard, boolean isLate) {}

  private final String frontEnd;
  private final Settings settings;
  private final Map<String, Route> named = new ConcurrentHashMap<>();
  private final Route[] routes;
  private final RuleIndex index;
  private final Notice noRules = new Notice();
  private final Notice noAddress = new Notice();

  Routes(String frontEnd, Settings settings, Map<String, Guard> all) {
    this.frontEnd = frontEnd;
    this.settings = settings;
    all.values().forEach(this::add);
    List<Route> own = all.keySet().stream().map(named::get).filter(Objects::nonNull).toList();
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
    named.put(rule.name(), new Route(guard, isLate));
  }

  /**
   * What the rules that apply, and that the request has not met before, ask of it.
   *
   * @param isEarly whether a request will be decided again when its identity is known
   */
  List<Demand> meet(Request request, Handler handler, Passage passage, Predicate<Request> isEarly) {
    if (named.isEmpty() && isProvider() && settings.rules().isEmpty()) {
      noRules.once(
          () ->
              "Weir's JAX-RS provider has no rules so far. Put @RateLimit on a resource, or write rules in weir.yaml.");
    }
    var meeting = new Meeting(passage, isEarly);
    var caller = new Caller(request, settings.proxies());
    if (passage.isExempt()
        || Condition.firstHolding(settings.exempt(), caller, Condition.always()) != null) {
      passage.exempt();
      return meeting.demands;
    }
    meeting.match(caller);
    Caller other = caller.onOtherPath();
    if (other != null) {
      meeting.match(other);
    }
    for (int i = 0; i < handler.rules.size(); i++) {
      Route route = named.get(handler.rules.get(i));
      if (route != null && meeting.isDue(route, request)) {
        meeting.add(route.guard, caller, handler.route);
      }
    }
    return meeting.demands;
  }

  private static List<Condition> match(Rule rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }

  /** One request at one gate. */
  private final class Meeting {
    final List<Demand> demands = new ArrayList<>(2);
    private final Passage passage;
    private final Predicate<Request> isEarly;

    Meeting(Passage passage, Predicate<Request> isEarly) {
      this.passage = passage;
      this.isEarly = isEarly;
    }

    void match(Caller caller) {
      for (int position : index.candidates(caller)) {
        Route route = routes[position];
        Condition matched =
            isDue(route, caller.request())
                ? Condition.firstHolding(
                    Routes.match(route.guard.rule()), caller, Condition.always())
                : null;
        if (matched != null) {
          add(route.guard, caller, matched);
        }
      }
    }

    boolean isDue(Route route, Request request) {
      if (passage.hasMet(route.guard.rule())) {
        return false;
      }
      if (route.isLate && isEarly.test(request)) {
        passage.leaveRules();
        return false;
      }
      return true;
    }

    void add(Guard guard, Caller caller, Condition matched) {
      Rule rule = guard.rule();
      boolean applies = Condition.firstHolding(rule.except(), caller, matched) == null;
      boolean counts = applies && rule.mode() != Mode.DEGRADE;
      var demand = counts ? guard.demand(caller, matched) : new Demand(guard);
      if (caller.takeMissedAddress() && rule.limits().stream().allMatch(l -> l.capacity() > 0)) {
        noAddress.sampled(
            count ->
                rule.title()
                    + " IS NOT LIMITING: it counts by address, and this server gives none. Requests"
                    + " that have passed uncounted: "
                    + count
                    + ". Count by user or by a header, or use a servlet container or Grizzly.");
        return;
      }
      passage.add(demand);
      if (applies) {
        demands.add(demand);
      }
    }
  }
}
