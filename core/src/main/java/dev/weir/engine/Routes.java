package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.rule.Caller;
import dev.weir.rule.Condition;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** The rules that one front end decides, and which of them a request meets. */
final class Routes {
  private final Settings settings;
  private final Guard[] guards;
  private final RuleIndex index;

  Routes(String frontEnd, Settings settings, Collection<Guard> all) {
    this.settings = settings;
    this.guards =
        all.stream()
            .filter(guard -> guard.rule().mode() != Mode.OFF)
            .filter(
                guard ->
                    settings
                        .decidedAt()
                        .getOrDefault(guard.rule().name(), frontEnd)
                        .equals(frontEnd))
            .toArray(Guard[]::new);
    this.index = new RuleIndex(List.of(guards).stream().map(guard -> match(guard.rule())).toList());
  }

  Settings settings() {
    return settings;
  }

  /** What the rules that match, and that the request has not met before, ask of it. */
  List<Demand> meet(Request request, Passage passage) {
    var caller = new Caller(request, settings.proxies());
    var demands = new ArrayList<Demand>(2);
    if (passage.isExempt()
        || Condition.firstHolding(settings.exempt(), caller, Condition.always()) != null) {
      passage.exempt();
      return demands;
    }
    for (int position : index.candidates(caller)) {
      Guard guard = guards[position];
      Rule rule = guard.rule();
      Condition matched = Condition.firstHolding(match(rule), caller, Condition.always());
      if (matched == null || passage.hasMet(rule)) {
        continue;
      }
      boolean applies = Condition.firstHolding(rule.except(), caller, matched) == null;
      boolean counts = applies && rule.mode() != Mode.DEGRADE;
      var demand = new Demand(guard, counts ? guard.charges(caller, matched) : Demand.NOTHING);
      passage.add(demand);
      if (applies) {
        demands.add(demand);
      }
    }
    return demands;
  }

  private static List<Condition> match(Rule rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }
}
