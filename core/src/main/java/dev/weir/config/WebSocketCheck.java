package dev.weir.config;

import dev.weir.rule.internal.PathSet;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.WebSockets;
import java.util.List;

/** Checks that Weir will see the messages and connections that a rule limits. */
record WebSocketCheck(Application application, Routes routes, Findings findings) {
  void checkMessages(RuleDefinition rule) {
    if (rule.messages().isEmpty()) {
      return;
    }
    if (!rule.matchesRequests() || routes.filters(rule).isEmpty()) {
      throw findings.mistake(
          rule,
          "messages",
          "messages are counted only where a WeirFilter decides the handshake. Map one to the"
              + " endpoint's path and let the rule match that, or remove messages");
    }
    WebSockets sockets = application.webSockets();
    if (sockets != null && !sockets.areSupported()) {
      throw findings.mistake(
          rule,
          "messages",
          "the container has not started Jakarta WebSocket for this application. Add its module"
              + " (tomcat-embed-websocket, or Jetty's websocket-jakarta), or remove messages");
    }
  }

  void checkEndpoints(RuleDefinition rule) {
    WebSockets sockets = application.webSockets();
    if (sockets == null || !rule.needsConfigurator()) {
      return;
    }
    List<String> met = sockets.endpoints().keySet().stream().filter(e -> meets(e, rule)).toList();
    for (String endpoint : met) {
      if (Boolean.FALSE.equals(sockets.endpoints().get(endpoint))) {
        throw findings.mistake(
            rule,
            "match",
            "the endpoint %s has no WeirConfigurator, so its messages and connections cannot be counted. Give it configurator = WeirConfigurator.class, or add its path to the rule's except"
                .formatted(endpoint));
      }
    }
    if (met.isEmpty() && !rule.messages().isEmpty()) {
      findings.warn(
          findings.mistake(
              rule,
              "messages",
              "no endpoint on the rule's paths has WeirConfigurator so far. Handshakes fail for one"
                  + " without it, such as a WebSocketHandler of Spring's"));
    }
  }

  private boolean meets(String endpoint, RuleDefinition rule) {
    PathSet paths = PathSet.ofMapping(endpoint);
    return Routes.match(rule).stream()
            .anyMatch(c -> PathSet.allowsHandshake(c) && PathSet.of(c).overlaps(paths))
        && routes.filters(rule).stream()
            .flatMap(filter -> routes.filterMappings(filter).stream())
            .anyMatch(mapping -> PathSet.ofMapping(mapping.pattern()).overlaps(paths))
        && routes
            .excuses(rule)
            .filter(c -> PathSet.allowsHandshake(c) && PathSet.of(c).covers(paths))
            .noneMatch(c -> !c.hasTerms() || PathSet.readsHeader(c));
  }
}
