package dev.weir.it.soak;

import dev.weir.Weir;
import dev.weir.rule.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * A request that meets one rule, and what that rule promises.
 *
 * @param status what the application is to answer: one that the rule counts
 */
record Route(String rule, String method, String path, String by, int status, List<Limit> limits) {

  /** One for each rule of a rules file that matches {@code METHOD /path}. */
  static List<Route> allIn(String yaml) {
    var file = (Map<?, ?>) new Load(LoadSettings.builder().build()).loadFromString(yaml);
    List<Route> routes = new ArrayList<>();
    ((Map<?, ?>) file.get("rules"))
        .forEach(
            (name, value) -> {
              Map<?, ?> keys = (Map<?, ?>) value;
              String[] match = keys.get("match").toString().split(" ", -1);
              if (match.length == 2) {
                routes.add(
                    new Route(
                        name.toString(),
                        match[0],
                        match[1].replace('*', 'x'),
                        keys.get("by") instanceof String by ? by : "ip",
                        keys.get("count") instanceof Integer status ? status : 200,
                        promised(keys)));
              }
            });
    return routes;
  }

  /** Tickets' holders may come late, so a waiting room lets two more seconds' worth in at once. */
  private static List<Limit> promised(Map<?, ?> keys) {
    List<Limit> limits = keys.get("limit") instanceof String text ? limits(text) : List.of();
    if (!String.valueOf(keys.get("fallback")).contains("waiting-room")) {
      return limits;
    }
    Limit limit = limits.get(0);
    long late = 2_000_000 * limit.count() / limit.periodMicros() + 1;
    return List.of(limit.burst(limit.capacity() + late));
  }

  static List<Limit> limits(String text) {
    try (Weir weir = Weir.builder().set("limit", text).build()) {
      return weir.control().rules().get(0).limits();
    }
  }
}
