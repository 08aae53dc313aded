package dev.weir;

import dev.weir.config.Configuration;
import dev.weir.config.ParsedConfiguration;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import dev.weir.config.Spelling;
import dev.weir.control.Control;
import dev.weir.control.internal.Setup;
import dev.weir.engine.LiveRule;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.RequestHandler;
import dev.weir.store.StoreProvider;
import dev.weir.store.Time;
import dev.weir.wait.ParkedThread;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An application's rules and their store. Make one, share it between threads, and close it when the
 * application stops.
 *
 * <pre>{@code
 * try (Weir weir = Weir.builder().set("rules.sms.limit", "1/min").build()) {
 *   Decision decision = weir.rule("sms").tryAcquire(phone);
 * }
 * }</pre>
 */
public final class Weir implements AutoCloseable {
  final Setup setup;

  private final AtomicBoolean isClosed = new AtomicBoolean();

  private Weir(Setup setup) {
    this.setup = setup;
  }

  /** Begins with no settings but those of {@code weir.yaml}, if the class path has one. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The rule of this name. It follows reloads and overrides, so it can be kept.
   *
   * @throws IllegalArgumentException if there is none
   */
  public Limiter rule(String name) {
    Map<String, LiveRule> rules = setup.engine().rules();
    LiveRule rule = rules.get(name);
    if (rule == null) {
      throw Spelling.noSuchRule(name, rules.keySet());
    }
    return new Limiter(rule, null);
  }

  /** What an operator sees and changes: counts, events and overrides. */
  public Control control() {
    return setup.control();
  }

  /**
   * Starts a front end, and gives it the handler for its requests. Its parameters become part of
   * this Weir's settings, and the rules are checked against its application, now and at each
   * reload.
   *
   * @throws IllegalArgumentException for a wrong setting, or a rule that cannot work there
   */
  public RequestHandler handler(FrontEnd frontEnd) {
    return setup.join(frontEnd);
  }

  /** For a front end that reads annotations, once it has its {@link #handler}. */
  public FrontEnd.AnnotatedRules annotatedRules() {
    return setup;
  }

  /**
   * For a front end whose application is stopping. Refuses the waiting requests whose threads have
   * this context class loader, at any Weir, and gives them a moment to answer. It closes nothing.
   */
  public static void dismissWaiters(@Nullable ClassLoader application) {
    ParkedThread.dismiss(application);
  }

  /** Wakes all waiters and closes the store. Closing twice does no harm. */
  @Override
  public void close() {
    if (!isClosed.getAndSet(true)) {
      setup.close();
    }
  }

  /**
   * Has {@link #set} for any setting as text, and a typed method for each. What is given here wins
   * over the rules file, which is {@code weir.yaml} on the class path unless {@link #config} says
   * otherwise.
   */
  public static final class Builder {
    private final List<Setting> parameters = new ArrayList<>();
    private final Map<String, Consumer<Rule.Builder>> rules = new LinkedHashMap<>();
    private final List<Condition> exempt = new ArrayList<>();
    private final Map<String, List<Setting>> frontEnds = new LinkedHashMap<>();
    private FrontEnd.Resources resources = path -> null;
    private @Nullable StoreProvider provider;
    private @Nullable InstantSource clock;

    private Builder() {}

    /** Any setting, as a rules file would give it: {@code set("rules.sms.limit", "1/min")}. */
    public Builder set(String key, String value) {
      parameters.add(Setting.of(key, value, "Weir.builder()"));
      return this;
    }

    /** Settings that a front end has read for the whole application, each with its place. */
    public Builder set(List<FrontEnd.Parameter> settings) {
      parameters.addAll(Setting.of(settings));
      return this;
    }

    /**
     * Takes the parameters of a front end that is yet to start. They may choose the store or the
     * rules file, which is too late by the time of {@link Weir#handler}.
     */
    public Builder frontEnd(FrontEnd frontEnd) {
      frontEnds.put(frontEnd.name(), Setting.of(frontEnd.parameters()));
      return this;
    }

    /** Where a path such as {@code /WEB-INF/weir.yaml} is looked for, before the disk. */
    public Builder resources(FrontEnd.Resources resources) {
      this.resources = resources;
      return this;
    }

    /** Makes a rule, or changes the one of this name that the file or {@link #set} gives. */
    public Builder rule(String name, Consumer<Rule.Builder> rule) {
      rules.merge(name, rule, Consumer::andThen);
      return this;
    }

    /** The rules file: a path, {@code classpath:NAME} or {@code none}. */
    public Builder config(String location) {
      return set("config", location);
    }

    /** {@code memory}, or a store's URL. A limit of more than a day needs it to be given. */
    public Builder store(String url) {
      provider = null;
      return set("store", url);
    }

    /** A store that needs no {@link java.util.ServiceLoader} entry. */
    public Builder store(StoreProvider provider) {
      this.provider = provider;
      return this;
    }

    /** Keeps this application's counts apart from others' in a shared store. */
    public Builder namespace(String namespace) {
      return set("namespace", namespace);
    }

    /**
     * Keys the hashes that a shared store sees, and is required with one. All nodes need the same,
     * and a new one starts all counts afresh. {@code none} does without.
     */
    public Builder secret(String secret) {
      return set("secret", secret);
    }

    /** The longest that a request waits for a shared store. */
    public Builder storeTimeout(Duration timeout) {
      return set("store-timeout", timeout.toMillis() + "ms");
    }

    /** What decides when a shared store does not. */
    public Builder onStoreFailure(OnStoreFailure onStoreFailure) {
      return set("on-store-failure", onStoreFailure.toString());
    }

    /** The clients that the memory store tracks for each rule. */
    public Builder maxKeys(int clients) {
      return set("max-keys", Integer.toString(clients));
    }

    /** The requests that may wait at once, over all rules. */
    public Builder maxWaiting(int requests) {
      return set("max-waiting", Integer.toString(requests));
    }

    /** Addresses, ranges or {@code private}. */
    public Builder trustedProxies(String... ranges) {
      return set("trusted-proxies", ranges.length == 0 ? "none" : String.join(",", ranges));
    }

    /** The one header that trusted proxies are believed in. */
    public Builder clientIpHeader(String name) {
      return set("client-ip-header", name);
    }

    /** How many leading bits of an IPv6 address make one client. */
    public Builder ipv6Prefix(int bits) {
      return set("ipv6-prefix", Integer.toString(bits));
    }

    /** The headers that describe the limits; none if none is given. */
    public Builder headers(HeaderStyle... styles) {
      List<String> words = Stream.of(styles).map(style -> style.name().replace('_', '-')).toList();
      return set("headers", words.isEmpty() ? "none" : String.join(",", words));
    }

    /** Where fixed windows and months begin. */
    public Builder timeZone(ZoneId zone) {
      return set("time-zone", zone.getId());
    }

    /** The bytes of all cached responses, and of the largest body that is cached. */
    public Builder cacheSize(long bytes, int entryBytes) {
      return set("cache-size", bytes + "B").set("cache-entry-size", entryBytes + "B");
    }

    /** Adds requests that no rule applies to. */
    public Builder exempt(Condition... any) {
      exempt.addAll(List.of(any));
      return this;
    }

    /** Replaces the system's clock, as with a {@link FakeClock} in a test. */
    public Builder clock(InstantSource clock) {
      this.clock = clock;
      return this;
    }

    /**
     * Reads the settings and opens the store.
     *
     * @throws IllegalArgumentException for a wrong setting, with its place and its value
     */
    public Weir build() {
      Configuration configuration = configuration(resources, new LinkedHashMap<>(frontEnds));
      return new Weir(
          new Setup(configuration, provider, clock == null ? Time.system() : Time.of(clock)));
    }

    /**
     * Reads the settings as a web application in this directory would, and opens nothing. For a
     * test that finds a wrong rules file before a deployment does.
     *
     * @param webapp the directory that holds {@code WEB-INF}, as {@code src/main/webapp}
     * @throws IllegalArgumentException for a wrong setting, with its place and its value
     */
    public void check(Path webapp) {
      FrontEnd.Resources web =
          path -> {
            Path file = webapp.resolve(path.substring(1));
            return Files.exists(file) ? file.toUri().toURL() : null;
          };
      ParsedConfiguration parsed = configuration(web, Map.of("weir", List.of())).withFile().parse();
      parsed.store().check(provider);
      if (provider == null && !parsed.store().isGiven()) {
        parsed.refuseLongLimits();
      }
    }

    private Configuration configuration(
        FrontEnd.Resources web, Map<String, List<Setting>> frontEnds) {
      return new Configuration(
          new Resources(web),
          List.copyOf(parameters),
          frontEnds,
          new LinkedHashMap<>(rules),
          List.copyOf(exempt),
          null);
    }
  }
}
