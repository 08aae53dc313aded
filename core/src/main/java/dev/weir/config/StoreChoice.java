package dev.weir.config;

import static dev.weir.config.SettingsTable.MAX_KEYS;
import static dev.weir.config.SettingsTable.NAMESPACE;
import static dev.weir.config.SettingsTable.SECRET;
import static dev.weir.config.SettingsTable.STORE;
import static dev.weir.config.SettingsTable.STORE_TIMEOUT;

import dev.weir.config.SettingKey.Trait;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.shared.SharedStore;
import dev.weir.store.RemoteStore;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The settings that say which store is used. They cannot change while it is open. */
public final class StoreChoice {
  private static final String MEMORY = "memory";
  private static final String NO_SECRET = "none";

  /** An open store, and what turns a client's key into what that store may see. */
  public record Opened(Store store, UnaryOperator<String> storeKey) {}

  private final ApplicationValues values;

  StoreChoice(ApplicationValues values) {
    this.values = values;
  }

  /** Opens the store, with the provider given or else the one that serves the setting. */
  public Opened open(@Nullable StoreProvider given, Time time) {
    Setting store = store();
    StoreSettings settings = settings(time);
    StoreProvider provider = given != null ? given : store.read(s -> provider(s.text()));
    if (!provider.isShared()) {
      return new Opened(store.read(s -> provider.open(settings)), UnaryOperator.identity());
    }
    checkShared(given);
    String secret = values.get(SECRET).orElseThrow();
    UnaryOperator<String> hash =
        secret.equalsIgnoreCase(NO_SECRET) ? Keys::hash : Keys.keyedHash(secret);
    return new Opened(store.read(s -> openShared(provider, settings)), hash);
  }

  /** Fails for whatever is wrong and can be found without opening the store. */
  public void check(@Nullable StoreProvider given) {
    settings(Time.system());
    if (given != null
        ? given.isShared()
        : !isMemory() && store().read(s -> provider(s.text())).isShared()) {
      checkShared(given);
      values.get(SECRET); // fails if it is wrong
    }
  }

  /** Whether {@code store} is given, and not left to its default. */
  public boolean isGiven() {
    return values.find(STORE).isPresent();
  }

  public boolean isMemory() {
    return values.get(STORE).orElse(MEMORY).equalsIgnoreCase(MEMORY);
  }

  /** Names all that a shared store lacks at once, so that one more start is enough. */
  private void checkShared(@Nullable StoreProvider given) {
    String place = given == null ? store().place() : "Weir.builder()";
    var missing = new StringJoiner(". Also, ");
    if (values.find(SECRET).isEmpty()) {
      missing.add(
          "a new secret starts all counts and bans afresh, and a shared store needs that setting. To keep what was stored without one, add "
              + SettingSyntax.beside(place, "secret", NO_SECRET)
              + ", but only for nodes of this version, as earlier ones take that word for a secret. Otherwise add "
              + SettingSyntax.beside(place, "secret", "${WEIR_SECRET}")
              + ", and give all nodes one random value for it (openssl rand -hex 32), so that whoever reads the store cannot guess its clients");
    }
    if (values.find(NAMESPACE).isEmpty()) {
      missing.add(
          "a shared store needs a namespace to keep its counts apart from others': add "
              + SettingSyntax.beside(place, "namespace", "APPLICATION-NAME"));
    }
    if (missing.length() > 0) {
      throw given == null
          ? store().fail(missing.toString())
          : new SettingException(place + ": " + missing + ".");
    }
  }

  private Setting store() {
    return values.find(STORE).orElse(Setting.of("store", MEMORY, "the default"));
  }

  private StoreSettings settings(Time time) {
    return new StoreSettings(
        values.get(STORE).orElse(MEMORY),
        values.get(NAMESPACE).orElse(""),
        values.get(STORE_TIMEOUT).orElse(Duration.ofMillis(200)),
        values.get(MAX_KEYS).map(OptionalLong::of).orElse(OptionalLong.empty()),
        time);
  }

  private Store openShared(StoreProvider provider, StoreSettings settings) {
    Store local = provider(MEMORY).open(settings);
    Store store = provider.open(settings);
    boolean hasOwnClock = store instanceof RemoteStore;
    var shared =
        new SharedStore(
            store,
            local,
            settings.timeout(),
            hasOwnClock ? Time.system() : settings.time(),
            settings.maxKeys());
    shared.warmUp();
    return shared;
  }

  private StoreProvider provider(String url) {
    String scheme = url.split(":", 2)[0].toLowerCase(Locale.ROOT);
    for (StoreProvider provider : values.resources().services(StoreProvider.class)) {
      if (provider.serves(scheme)) {
        return provider;
      }
    }
    if (scheme.matches("memory|rediss?(-sentinel|-cluster)?")) {
      throw new IllegalArgumentException(
          "add the dependency dev.weir:weir-store-" + (scheme.equals("memory") ? scheme : "redis"));
    }
    throw InvalidValueException.suggesting(
        "expected memory, a URL such as redis://host:6379, or a scheme that a provider on the class path serves",
        Spelling.closest(
            scheme, List.of("memory", "redis", "rediss", "redis-sentinel", "redis-cluster")));
  }

  /** The keys that need a restart and have another value there. */
  public List<String> differencesFrom(StoreChoice other) {
    return SettingsTable.namesOf(Trait.NEEDS_RESTART).stream()
        .filter(key -> !written(key).equals(other.written(key)))
        .toList();
  }

  private Optional<List<String>> written(String key) {
    boolean isDefault = key.equals(STORE.name()) && isMemory();
    return Optional.ofNullable(isDefault ? null : values.all().get(key)).map(Setting::items);
  }

  /** Fails if these settings differ from those of the store that is open. */
  public void checkSameAs(StoreChoice open) {
    for (String key : differencesFrom(open)) {
      Setting setting = values.all().get(key);
      if (setting != null) {
        throw setting.fail(
            "the store is open already; give this in the rules file, or where Weir is first built");
      }
    }
  }
}
