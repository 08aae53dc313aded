package dev.weir.config;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.rule.Mode;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.PathSet;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.Mapping;
import dev.weir.spi.FrontEnd.WebSockets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules that cannot work in the application that they are deployed in. What is certain
 * throws, and so stops a start or a reload. What may be meant is a warning.
 */
public final class DeploymentCheck {
  private static final String PATH_START = "(?<![^\\s,])";
  private static final Pattern READS_CALLER = Pattern.compile("\\b(user|role|attribute|class)\\b");
  private static final List<PathSet> PROTECTED =
      List.of(PathSet.ofMapping("/WEB-INF/*"), PathSet.ofMapping("/META-INF/*"));

  private final Application application;
  private final Configuration configuration;
  private final Settings settings;
  private final List<String> warnings = new ArrayList<>();

  public DeploymentCheck(Application application, Configuration configuration, Settings settings) {
    this.application = application;
    this.configuration = configuration;
    this.settings = settings;
  }

  /**
   * Checks all rules of the settings, and returns the warnings.
   *
   * @param named the rules that annotations apply, whatever they match
   * @param areAllNamed false while the provider has yet to read its annotations
   * @throws SettingException for the first rule that cannot work
   */
  public List<String> run(Set<String> named, boolean areAllNamed) {
    for (RuleDefinition rule : settings.rules()) {
      if (rule.mode() != Mode.OFF) {
        if (rule.matchesRequests() || named.contains(rule.name())) {
          checkAddress(rule); // Java calls bring their own keys.
        }
        checkMessages(rule);
        checkPaths(rule, !areAllNamed || named.contains(rule.name()));
        checkEndpoints(rule);
        checkLaterPlace(rule);
        warnOfLogin(rule);
        warnOfContextPath(rule, "match", match(rule));
        warnOfContextPath(rule, "except", rule.except());
      }
    }
    warnOfContextPath(null, "exempt", settings.exempt());
    return warnings;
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
      throw mistake(rule, "by", advice.formatted("Write by: user, by: header:NAME or by: global"));
    }
    if (Stream.of(match(rule), rule.except(), settings.exempt())
        .flatMap(List::stream)
        .anyMatch(CompiledCondition::readsAddress)) {
      throw mistake(rule, "ip", advice.formatted("Take ip= out of match, except and exempt"));
    }
  }

  private void checkMessages(RuleDefinition rule) {
    if (rule.messages().isEmpty()) {
      return;
    }
    if (!rule.matchesRequests() || filters(rule).isEmpty()) {
      throw mistake(
          rule,
          "messages",
          "messages are counted only where a WeirFilter decides the handshake. Map one to the"
              + " endpoint's path and let the rule match that, or remove messages");
    }
    WebSockets sockets = application.webSockets();
    if (sockets != null && !sockets.areSupported()) {
      throw mistake(
          rule,
          "messages",
          "the container has not started Jakarta WebSocket for this application. Add its module"
              + " (tomcat-embed-websocket, or Jetty's websocket-jakarta), or remove messages");
    }
  }

  private void checkPaths(RuleDefinition rule, boolean mayBeNamed) {
    List<CompiledCondition> match = match(rule);
    Map<String, List<Mapping>> frontEnds = frontEnds(rule);
    List<Mapping> mappings = frontEnds.values().stream().flatMap(List::stream).toList();
    boolean isMeant =
        (mayBeNamed && hasProvider(rule))
            || !application.hasSureMappings()
            || match.stream().anyMatch(condition -> isReached(condition, mappings));
    for (int i = 0; i < match.size(); i++) {
      CompiledCondition condition = match.get(i);
      String which = match.size() == 1 ? "" : "condition " + (i + 1) + ": ";
      if (application.login().equals("FORM")
          && PathSet.of(condition).last().equals("j_security_check")) {
        throw mistake(
            rule,
            "match",
            which
                + "the container answers j_security_check before any filter runs. Post the form to"
                + " a servlet that calls request.login and match that, or use the container's"
                + " lock-out");
      }
      if (!isReached(condition, mappings)) {
        SettingException mistake = unreached(rule, which, condition, frontEnds);
        boolean mayBeDelegated =
            !filters(rule).isEmpty()
                && !settings.decidedAt().containsKey(rule.name())
                && isReached(condition, application.otherFilters());
        if (!isMeant && !mayBeDelegated) {
          throw mistake;
        }
        warn(mistake);
      } else if (isLifted(PathSet.of(condition), rule)) {
        String reason = "it never applies, as except, exempt or the console has all of its paths";
        warn(mistake(rule, "match", which + reason + ". Narrow that, or remove this"));
      }
    }
  }

  private boolean isReached(CompiledCondition condition, List<Mapping> mappings) {
    PathSet paths = PathSet.of(condition);
    boolean needsForward = isProtected(paths);
    for (Mapping mapping : mappings) {
      PathSet mapped = PathSet.ofMapping(mapping.pattern());
      boolean overlaps =
          mapped.overlaps(paths)
              || (mapped.isOfFiles() && mapped.overlaps(paths.files()) && isDirectory(condition));
      if (overlaps && (mapping.seesForwards() || !needsForward)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isProtected(PathSet paths) {
    return PROTECTED.stream().anyMatch(directory -> directory.covers(paths));
  }

  /** A request for a directory comes to the filters of its welcome file. */
  private boolean isDirectory(CompiledCondition condition) {
    return PathSet.isDirectory(condition)
        || configuration.resources().exists("/" + String.join("/", condition.segments()));
  }

  private SettingException unreached(
      RuleDefinition rule,
      String which,
      CompiledCondition condition,
      Map<String, List<Mapping>> frontEnds) {
    if (isProtected(PathSet.of(condition))) {
      return mistake(
          rule,
          "match",
          which
              + "the container refuses requests for WEB-INF and META-INF before any filter runs."
              + " Match the path that clients ask for, or give the filter's mapping"
              + " <dispatcher>FORWARD</dispatcher> beside REQUEST");
    }
    String places =
        frontEnds.entrySet().stream()
            .map(each -> describe(each.getKey(), each.getValue()))
            .collect(joining(" and "));
    String reason =
        which
            + "no request for these paths comes to Weir, as "
            + places
            + ". Correct the path, or map a WeirFilter to it; write match: none for a rule that"
            + " only annotations or Java code use";
    if (hasContextPath(condition)) {
      return mistake(rule, "match", reason, this::withoutContextPath);
    }
    List<Mapping> rest = application.providerMappings();
    String prefix = rest.get(0).pattern();
    return filters(rule).isEmpty() && rest.size() == 1 && prefix.endsWith("/*") && which.isEmpty()
        ? mistake(rule, "match", reason, text -> withPrefix(text, prefix.replace("*", "")))
        : mistake(rule, "match", reason);
  }

  private static String describe(String frontEnd, List<Mapping> mappings) {
    String name =
        frontEnd.equals(Settings.PROVIDER)
            ? "the JAX-RS application"
            : "the filter \"" + frontEnd + '"';
    return mappings.isEmpty()
        ? name + " has no mapping for requests"
        : name + " is mapped to " + mappings.stream().map(Mapping::pattern).collect(joining(", "));
  }

  private boolean isLifted(PathSet paths, RuleDefinition rule) {
    Stream<PathSet> excused = excuses(rule).filter(PathSet::isAllOf).map(PathSet::of);
    return Stream.concat(excused, application.consolePatterns().stream().map(PathSet::ofMapping))
        .anyMatch(lifted -> lifted.covers(paths));
  }

  private void checkLaterPlace(RuleDefinition rule) {
    if (!settings.isPostponedAtFilter(rule)) {
      return;
    }
    var check =
        new LaterPlaceCheck(application.chain(), hasProvider(), paths -> isLifted(paths, rule));
    for (String filter : filters(rule)) {
      for (CompiledCondition condition : match(rule)) {
        String advice = check.advice(rule.name(), filter, PathSet.of(condition));
        if (advice != null) {
          throw mistake(rule, keyThatReadsCaller(rule), advice);
        }
      }
    }
  }

  /** For a rule that only {@code exempt} postpones, any key that gives the rule's line. */
  private String keyThatReadsCaller(RuleDefinition rule) {
    return Stream.of("by", "except", "match", "plan", "cost", "plans", "limit", "concurrency")
        .filter(key -> find(rule, key) != null)
        .min(
            comparing(key -> !READS_CALLER.matcher(requireNonNull(find(rule, key)).shown()).find()))
        .orElse("by");
  }

  private void checkEndpoints(RuleDefinition rule) {
    WebSockets sockets = application.webSockets();
    if (sockets == null || !rule.needsConfigurator()) {
      return;
    }
    List<String> met = sockets.endpoints().keySet().stream().filter(e -> meets(e, rule)).toList();
    for (String endpoint : met) {
      if (Boolean.FALSE.equals(sockets.endpoints().get(endpoint))) {
        throw mistake(
            rule,
            "match",
            "the endpoint %s has no WeirConfigurator, so its messages and connections cannot be counted. Give it configurator = WeirConfigurator.class, or add its path to the rule's except"
                .formatted(endpoint));
      }
    }
    if (met.isEmpty() && !rule.messages().isEmpty()) {
      warn(
          mistake(
              rule,
              "messages",
              "no endpoint on the rule's paths has WeirConfigurator so far. Handshakes fail for one"
                  + " without it, such as a WebSocketHandler of Spring's"));
    }
  }

  private boolean meets(String endpoint, RuleDefinition rule) {
    PathSet paths = PathSet.ofMapping(endpoint);
    return match(rule).stream()
            .anyMatch(c -> PathSet.allowsHandshake(c) && PathSet.of(c).overlaps(paths))
        && filters(rule).stream()
            .flatMap(filter -> filterMappings(filter).stream())
            .anyMatch(mapping -> PathSet.ofMapping(mapping.pattern()).overlaps(paths))
        && excuses(rule)
            .filter(c -> PathSet.allowsHandshake(c) && PathSet.of(c).covers(paths))
            .noneMatch(c -> !c.hasTerms() || PathSet.readsHeader(c));
  }

  private void warnOfLogin(RuleDefinition rule) {
    IntPredicate count = rule.count();
    if (application.login().matches("BASIC|DIGEST")
        && count != null
        && count.test(401)
        && !count.test(200)) {
      warn(
          mistake(
              rule,
              "count",
              "this counts only the application's own answers, as the container turns a wrong"
                  + " password away before any filter runs. Use its lock-out for those"));
    }
  }

  private void warnOfContextPath(
      @Nullable RuleDefinition rule, String key, List<CompiledCondition> conditions) {
    if (conditions.stream().anyMatch(this::hasContextPath)) {
      String reason =
          "paths are within the application, so leave its context path %s out, unless you mean %1$s%1$s"
              .formatted(application.contextPath());
      warn(mistake(rule, key, reason, this::withoutContextPath));
    }
  }

  private boolean hasContextPath(CompiledCondition condition) {
    return !application.contextPath().isEmpty()
        && PathSet.ofMapping(application.contextPath() + "/*").covers(PathSet.of(condition));
  }

  private String withoutContextPath(String text) {
    String prefix = PATH_START + Pattern.quote(application.contextPath());
    return text.replaceAll(prefix + "(/|(?![^\\s,]))", "/");
  }

  private static String withPrefix(String text, String prefix) {
    return text.replaceAll(PATH_START + "/", Matcher.quoteReplacement(prefix));
  }

  /** The front ends that may decide a rule, each with its mappings. */
  private Map<String, List<Mapping>> frontEnds(RuleDefinition rule) {
    var all = new LinkedHashMap<String, List<Mapping>>();
    filters(rule).forEach(filter -> all.put(filter, filterMappings(filter)));
    if (hasProvider(rule)) {
      all.put(Settings.PROVIDER, application.providerMappings());
    }
    return all;
  }

  /** A filter that a framework calls in its own way has no registration. */
  private List<Mapping> filterMappings(String filter) {
    return application.filters().getOrDefault(filter, Mapping.ALL);
  }

  private List<String> filters(RuleDefinition rule) {
    var names = new TreeSet<>(application.filters().keySet());
    names.addAll(configuration.frontEnds().keySet());
    names.remove(Settings.PROVIDER);
    return names.stream().filter(name -> mayDecide(name, rule)).toList();
  }

  private boolean hasProvider(RuleDefinition rule) {
    return mayDecide(Settings.PROVIDER, rule) && hasProvider();
  }

  /** Filters start before the provider does, so its jar must speak for it. */
  private boolean hasProvider() {
    return configuration.frontEnds().containsKey(Settings.PROVIDER)
        || configuration.resources().exists("classpath:dev/weir/jaxrs/WeirFeature.class");
  }

  private boolean mayDecide(String frontEnd, RuleDefinition rule) {
    return settings.decidedAt().getOrDefault(rule.name(), frontEnd).equals(frontEnd);
  }

  private Stream<CompiledCondition> excuses(RuleDefinition rule) {
    return Stream.concat(rule.except().stream(), settings.exempt().stream());
  }

  private static List<CompiledCondition> match(RuleDefinition rule) {
    return Objects.requireNonNullElse(rule.match(), List.of());
  }

  private void warn(SettingException doubt) {
    warnings.add(String.valueOf(doubt.getMessage()));
  }

  private SettingException mistake(@Nullable RuleDefinition rule, String key, String reason) {
    return mistake(rule, key, reason, UnaryOperator.identity());
  }

  /** Quotes the setting as it was written, since a placeholder may have given its paths. */
  private SettingException mistake(
      @Nullable RuleDefinition rule, String key, String reason, UnaryOperator<String> correction) {
    Setting written = find(rule, key);
    if (written == null) {
      String subject = rule == null ? key : "rule \"" + rule.name() + '"';
      return new SettingException(subject + ": " + reason + ".");
    }
    String text = String.join(", ", written.items());
    String meant = correction.apply(text);
    return written.fail(
        InvalidValueException.suggesting(reason, meant.equals(text) ? null : meant));
  }

  private @Nullable Setting find(@Nullable RuleDefinition rule, String key) {
    String name = rule == null ? "" : rule.name();
    boolean isTopLevel = rule == null || name.equals("default");
    Map<String, List<Setting>> frontEnds = configuration.frontEnds();
    RulesFile file = configuration.file();
    Stream<Setting> own =
        frontEnds.getOrDefault(name, List.of()).stream().filter(s -> s.key().equals(key));
    Stream<Setting> shared =
        Stream.of(
                frontEnds.values().stream().flatMap(List::stream).toList(),
                configuration.parameters(),
                file == null ? List.<Setting>of() : file.settings())
            .flatMap(List::stream)
            .filter(
                s ->
                    s.key().equals(SettingsTable.RULES + name + "." + key)
                        || (isTopLevel && s.key().equals(key)));
    return Stream.concat(own, shared).findFirst().orElse(null);
  }
}
