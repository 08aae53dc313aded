package dev.weir.config;

import dev.weir.rule.Mode;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.ChainLink;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Finds the rules that cannot work in the application that they are deployed in. What is certain
 * throws, and so stops a start or a reload. What may be meant is a warning.
 */
public final class DeploymentCheck {

  private final Application application;
  private final Settings settings;
  private final Routes routes;
  private final Findings findings;

  public DeploymentCheck(Application application, Configuration configuration, Settings settings) {
    this.application = application;
    this.settings = settings;
    this.routes = new Routes(application, configuration, settings);
    this.findings = new Findings(configuration, new ArrayList<>());
  }

  /**
   * Checks all rules of the settings, and returns the warnings.
   *
   * @param named the rules that annotations apply, whatever they match
   * @param areAllNamed false while the provider has yet to read its annotations
   * @throws SettingException for the first rule that cannot work
   */
  public List<String> run(Set<String> named, boolean areAllNamed) {
    var paths = new PathCheck(application, routes, findings);
    var sockets = new WebSocketCheck(application, routes, findings);
    var laterPlace = new LaterPlaceCheck(application.chain(), routes, findings);
    for (RuleDefinition rule : settings.rules()) {
      if (rule.mode() != Mode.OFF) {
        if (rule.matchesRequests() || named.contains(rule.name())) {
          checkAddress(rule); // Java calls bring their own keys.
        }
        sockets.checkMessages(rule);
        paths.check(rule, !areAllNamed || named.contains(rule.name()));
        sockets.checkEndpoints(rule);
        laterPlace.check(rule);
        warnOfUnseenCallers(rule);
        warnOfLogin(rule);
        paths.warnOfContextPath(rule, "match", Routes.match(rule));
        paths.warnOfContextPath(rule, "except", rule.except());
      }
    }
    paths.warnOfContextPath(null, "exempt", settings.exempt());
    return findings.warnings();
  }

  /** Fails for a rule that goes by the client's address, on a server that does not tell it. */
  public void checkAddress(RuleDefinition rule) {
    if (application.knowsAddresses() || rule.mode() == Mode.OFF) {
      return;
    }
    String advice =
        "this server does not tell Weir a client's address. %s, or run on a servlet container,"
            + " Grizzly or the JDK's server";
    boolean refusesAll =
        rule.mode() == Mode.DEGRADE
            || (rule.plans() == null && rule.limits().stream().anyMatch(l -> l.capacity() == 0));
    if (rule.isByClient() && rule.by().contains(CompiledSource.IP) && !refusesAll) {
      throw findings.mistake(
          rule, "by", advice.formatted("Write by: user, by: header:NAME or by: global"));
    }
    if (Stream.of(Routes.match(rule), rule.except(), settings.exempt())
        .flatMap(List::stream)
        .anyMatch(CompiledCondition::readsAddress)) {
      throw findings.mistake(
          rule, "ip", advice.formatted("Take ip= out of match, except and exempt"));
    }
  }

  /** Few filters sign a caller in by what no header shows, so this does not stop the start. */
  private void warnOfUnseenCallers(RuleDefinition rule) {
    List<ChainLink> chain = application.chain();
    if (rule.cache() != null
        && !routes.filters(rule).isEmpty()
        && !application.otherFilters().isEmpty()
        && !chain.isEmpty()
        && chain.stream().noneMatch(link -> link.kind() == ChainLink.Kind.LAST_FILTER)) {
      String reason =
          "if a filter behind Weir's signs callers in by their connection or address, as NTLM does,"
              + " the cache can give their pages to others. Register dev.weir.servlet.LastFilter"
              + " behind all filters, on /*, async-supported and for REQUEST, FORWARD and ASYNC";
      findings.warn(findings.mistake(rule, "fallback", reason));
    }
  }

  private void warnOfLogin(RuleDefinition rule) {
    IntPredicate count = rule.count();
    if (application.login().matches("BASIC|DIGEST")
        && count != null
        && count.test(401)
        && !count.test(200)) {
      findings.warn(
          findings.mistake(
              rule,
              "count",
              "this counts only the application's own answers, as the container turns a wrong"
                  + " password away before any filter runs. Use its lock-out for those"));
    }
  }
}
