package dev.weir.config;

import dev.weir.rate.Keys;
import dev.weir.rule.BadValue;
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
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The settings that say which store is used. They cannot change while it is open. */
public final class StoreChoice {
  private static final List<String> KEYS =
      List.of("store", "namespace", "secret", "store-timeout", "max-keys");

  private static final String NEEDS_NAMESPACE =
      "a shared store needs a namespace, such as the application's name, to keep its counts apart from others'";

  /** An open store, and what turns a client's key into what that store may see. */
  public record Opened(Store store, UnaryOperator<String> disguise) {}

  private final Values values;
  private final Resources resources;

  StoreChoice(Values values, Resources resources) {
    this.values = values;
    this.resources = resources;
  }

  /** Opens the store, with the provider given or else the one that serves the setting. */
  public Opened open(@Nullable StoreProvider given, Time time) {
    Setting store = store();
    StoreSettings settings = settings(time);
    UnaryOperator<String> hash = values.get("secret", Keys::hash, s -> Keys.keyedHash(s.text()));
    StoreProvider provider = given != null ? given : store.read(s -> provider(s.text()));
    if (!provider.isShared()) {
      return new Opened(store.read(s -> provider.open(settings)), UnaryOperator.identity());
    }
    if (settings.namespace().isEmpty()) {
      throw given == null
          ? store.fail(NEEDS_NAMESPACE)
          : new SettingException("Weir.builder(): " + NEEDS_NAMESPACE + ".");
    }
    return new Opened(store.read(s -> openShared(provider, settings)), hash);
  }

  /** Fails for whatever is wrong and can be found without opening the store. */
  public void check() {
    boolean isShared =
        store().read(s -> !s.text().equalsIgnoreCase("memory") && provider(s.text()).isShared());
    if (settings(Time.system()).namespace().isEmpty() && isShared) {
      throw store().fail(NEEDS_NAMESPACE);
    }
  }

  private Setting store() {
    return values.find("store").orElse(Setting.of("store", "memory", "the default"));
  }

  private StoreSettings settings(Time time) {
    return new StoreSettings(
        store().read(Setting::text),
        values.get("namespace", "", StoreChoice::namespace),
        values.get(
            "store-timeout",
            Duration.ofMillis(200),
            s -> Amounts.duration(s.text(), Duration.ofMinutes(1))),
        values.get(
            "max-keys",
            OptionalLong.empty(),
            s -> OptionalLong.of(Amounts.number(s.text(), 1, Integer.MAX_VALUE))),
        time);
  }

  private Store openShared(StoreProvider provider, StoreSettings settings) {
    Store local = provider("memory").open(settings);
    Store store = provider.open(settings);
    boolean hasOwnClock = store instanceof RemoteStore;
    var shared =
        new SharedStore(
            store, local, settings.timeout(), hasOwnClock ? Time.system() : settings.time());
    shared.greet();
    return shared;
  }

  private static String namespace(Setting setting) {
    if (!setting.text().matches("[\\w.-]{1,64}")) {
      throw new IllegalArgumentException("a namespace is up to 64 of a-z, A-Z, 0-9, _, . and -");
    }
    return setting.text();
  }

  private StoreProvider provider(String url) {
    String scheme = url.split(":", 2)[0].toLowerCase(Locale.ROOT);
    for (StoreProvider provider : resources.services(StoreProvider.class)) {
      if (provider.serves(scheme)) {
        return provider;
      }
    }
    if (scheme.matches("memory|rediss?(-sentinel|-cluster)?")) {
      throw new IllegalArgumentException(
          "add the dependency dev.weir:weir-store-" + (scheme.equals("memory") ? scheme : "redis"));
    }
    throw BadValue.meaning(
        "expected memory, a URL such as redis://host:6379, or a scheme that a provider on the class path serves",
        Spelling.closest(
            scheme, List.of("memory", "redis", "rediss", "redis-sentinel", "redis-cluster")));
  }

  /** The keys that have another value there. */
  public List<String> differencesFrom(StoreChoice other) {
    return KEYS.stream().filter(key -> !written(key).equals(other.written(key))).toList();
  }

  private Optional<List<String>> written(String key) {
    return values.find(key).map(Setting::items);
  }

  /** Fails if these settings differ from those of the store that is open. */
  public void checkSameAs(StoreChoice open) {
    for (String key : KEYS) {
      Setting setting = values.find(key).orElse(null);
      if (setting != null && open.values.find(key).filter(setting::hasSameValue).isEmpty()) {
        throw setting.fail(
            "the store is open already; give this in the rules file, or where Weir is first built");
      }
    }
  }
}
