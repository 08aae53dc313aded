package dev.weir;

import dev.weir.config.Configuration;
import dev.weir.config.Declarations;
import dev.weir.config.Reading;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import dev.weir.config.Spelling;
import dev.weir.config.StoreChoice;
import dev.weir.engine.Engine;
import dev.weir.engine.Gate;
import dev.weir.engine.Guard;
import dev.weir.engine.Services;
import dev.weir.http.Request;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.StoreProvider;
import dev.weir.store.Time;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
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
  private final Engine engine;
  private final StoreChoice store;
  private final Declarations declarations;
  private final Map<String, Limiter> limiters = new ConcurrentHashMap<>();
  private Configuration configuration;
  private boolean isClosed;

  Weir(
      Configuration configuration,
      @Nullable StoreProvider provider,
      @Nullable InstantSource clock) {
    Reading reading = configuration.read();
    this.configuration = configuration;
    this.declarations = new Declarations(configuration.resources());
    this.store = reading.store();
    Time time = clock == null ? Time.system() : Time.of(clock);
    StoreChoice.Opened opened = store.open(provider, time);
    this.engine =
        new Engine(reading.settings(), new Services(opened.store(), opened.disguise(), time));
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * The rule of this name.
   *
   * @throws IllegalArgumentException if there is none
   */
  public Limiter rule(String name) {
    Map<String, Guard> guards = engine.guards();
    Guard guard = guards.get(name);
    if (guard == null) {
      throw new IllegalArgumentException(
          "Weir has no rule \"" + name + "\"." + Spelling.offer(name, guards.keySet()));
    }
    Limiter limiter = limiters.get(name);
    if (limiter == null || !limiter.isOf(guard)) {
      limiter = new Limiter(guard);
      limiters.put(name, limiter);
    }
    return limiter;
  }

  synchronized Gate join(String frontEnd, List<Setting> parameters) {
    if (!configuration.has(frontEnd, parameters)) {
      Configuration joined = configuration.with(frontEnd, parameters);
      Reading reading = joined.read();
      reading.store().checkSameAs(store);
      engine.use(reading.settings());
      configuration = joined;
    }
    return engine.gate(frontEnd);
  }

  synchronized Gate joinProvider(List<Setting> properties, Predicate<Request> isOnItsWay) {
    Gate gate = join(Settings.PROVIDER, configuration.withProviderProperties(properties));
    engine.expectAtProvider(isOnItsWay);
    return gate;
  }

  synchronized String declare(String name, List<Setting> settings) {
    Rule rule = declarations.read(name, settings);
    engine.declare(rule);
    return rule.name();
  }

  void checkNames(List<String> names, String place) {
    Declarations.checkNames(names, place, engine.settings());
  }

  /** Wakes all waiters and closes the store. Closing twice does no harm. */
  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      engine.close();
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
    private @Nullable StoreProvider provider;
    private @Nullable InstantSource clock;

    private Builder() {}

    /** Any setting, as a rules file would give it: {@code set("rules.sms.limit", "1/min")}. */
    public Builder set(String key, String value) {
      parameters.add(Setting.of(key, value, "Weir.builder()"));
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

    /** {@code memory}, or a store's URL. */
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

    /** Keys the hashes that a shared store sees. All nodes need the same. */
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
      var configuration =
          new Configuration(
              new Resources(path -> null),
              List.copyOf(parameters),
              Map.of(),
              new LinkedHashMap<>(rules),
              List.copyOf(exempt));
      return new Weir(configuration, provider, clock);
    }
  }
}
