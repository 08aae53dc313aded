package dev.weir.control.internal;

import dev.weir.config.Configuration;
import dev.weir.config.DeclaredRules;
import dev.weir.config.DeploymentCheck;
import dev.weir.config.ParsedConfiguration;
import dev.weir.config.RulesFile;
import dev.weir.config.Setting;
import dev.weir.config.StoreChoice;
import dev.weir.control.Control;
import dev.weir.engine.Engine;
import dev.weir.engine.HttpHandler;
import dev.weir.engine.Services;
import dev.weir.http.Request;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.rule.internal.Settings;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.ThrottledLog;
import dev.weir.store.StoreProvider;
import dev.weir.store.Time;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Internal: keeps an engine in step with what front ends, annotations and the rules file say. */
public final class Setup implements FrontEnd.AnnotatedRules {
  private final Engine engine;
  private final @Nullable StoreProvider provider;
  private final StoreChoice openStore;
  private final DeclaredRules declarations;
  private final Poller ticker = new Poller();
  private final RulesFileWatcher reloads;
  private final Control control;

  /** By place, the rules that handlers name, which a reload must not take away. */
  private final Map<String, List<String>> references = new HashMap<>();

  private Configuration configuration;
  private @Nullable Application application;
  private boolean areAnnotationsRead;
  private List<String> warnings = List.of();
  private volatile StoreChoice writtenStore;

  public Setup(Configuration given, @Nullable StoreProvider provider, Time time) {
    configuration = given.withFile();
    ParsedConfiguration parsed = configuration.parse();
    declarations = new DeclaredRules(configuration.resources());
    openStore = parsed.store();
    writtenStore = openStore;
    this.provider = provider;
    checkLongLimits(parsed);
    StoreChoice.Opened opened = openStore.open(provider, time);
    engine = new Engine(parsed.settings(), new Services(opened.store(), opened.storeKey(), time));
    reloads = new RulesFileWatcher(this::reload, engine.services().events(), ticker);
    control =
        new Control(
            engine, reloads, new Overrides(engine, ticker, () -> isStoreChosen(writtenStore)));
    reloads.watch(configuration.file());
  }

  public Engine engine() {
    return engine;
  }

  public Control control() {
    return control;
  }

  /**
   * Takes in a front end's settings, checks the rules against its application, and gives its
   * handler.
   */
  public synchronized HttpHandler join(FrontEnd frontEnd) {
    Application found = frontEnd.application();
    // A filter knows all that the provider does, and of WebSocket too.
    if (found != null
        && (application == null
            || found.webSockets() != null
            || application.webSockets() == null)) {
      application = found;
    }
    List<Setting> parameters = Setting.of(frontEnd.parameters());
    Predicate<Request> receives = frontEnd.receives();
    if (receives == null) {
      return join(frontEnd.name(), parameters);
    }
    HttpHandler handler = join(frontEnd.name(), configuration.withProviderProperties(parameters));
    engine.expectAtProvider(receives);
    return handler;
  }

  private HttpHandler join(String frontEnd, List<Setting> parameters) {
    if (!configuration.has(frontEnd, parameters)) {
      Configuration joined = configuration.with(frontEnd, parameters).withFile();
      ParsedConfiguration parsed = joined.parse();
      parsed.store().checkSameAs(writtenStore);
      checkLongLimits(parsed);
      checkDeployment(joined, parsed.settings());
      writtenStore = parsed.store();
      engine.use(parsed.settings());
      if (joined.file() != configuration.file()) {
        reloads.watch(joined.file());
      }
      configuration = joined;
    } else {
      checkDeployment(configuration, engine.settings());
    }
    return engine.handler(frontEnd);
  }

  @Override
  public synchronized void complete() {
    areAnnotationsRead = true;
    checkDeployment(configuration, engine.settings());
  }

  @Override
  public synchronized String declare(String name, List<Parameter> settings) {
    RuleDefinition rule =
        declarations.read(name, Setting.of(settings), isStoreChosen(writtenStore));
    if (application != null && engine.written(rule.name()) == null) {
      new DeploymentCheck(application, configuration, engine.settings()).checkAddress(rule);
    }
    engine.declare(rule);
    return rule.name();
  }

  @Override
  public synchronized void refer(List<String> names, String place) {
    DeclaredRules.checkNames(names, place, engine.settings());
    references.put(place, names);
  }

  /** Puts an edited file in force, and returns the changed settings that need a restart. */
  private synchronized List<String> reload(RulesFile file) {
    Configuration edited = configuration.withEdited(file);
    ParsedConfiguration parsed = edited.parse();
    references.forEach((place, names) -> DeclaredRules.checkNames(names, place, parsed.settings()));
    parsed.store().check(provider);
    checkLongLimits(parsed);
    checkDeployment(edited, parsed.settings());
    writtenStore = parsed.store();
    engine.use(parsed.settings());
    configuration = edited;
    return writtenStore.differencesFrom(openStore);
  }

  /** Fails for a rule that cannot work here, and logs each warning that is new. */
  private void checkDeployment(Configuration written, Settings settings) {
    if (application == null) {
      return;
    }
    Set<String> named =
        references.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    List<String> found =
        new DeploymentCheck(application, written, settings).run(named, areAnnotationsRead);
    found.stream()
        .filter(warning -> !warnings.contains(warning))
        .forEach(warning -> ThrottledLog.LOG.log(Level.WARNING, "Weir: " + warning));
    warnings = found;
  }

  private void checkLongLimits(ParsedConfiguration parsed) {
    if (!isStoreChosen(parsed.store())) {
      parsed.refuseLongLimits();
    }
  }

  /** A shared store that a reload brings does not count, since it waits for a restart. */
  private boolean isStoreChosen(StoreChoice written) {
    return provider != null || (written.isGiven() && (written.isMemory() || !openStore.isMemory()));
  }

  /** Not under the lock, which a reload that is under way still needs. */
  public void close() {
    ticker.close();
    engine.close();
  }
}
