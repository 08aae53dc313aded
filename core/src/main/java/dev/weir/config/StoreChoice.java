package dev.weir.config;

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
  private static final List<String> KEYS =
      List.of("store", "namespace", "secret", "store-timeout", "max-keys");

  private static final String MEMORY = "memory";
  private static final String NO_SECRET = "none";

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
    StoreProvider provider = given != null ? given : store.read(s -> provider(s.text()));
    if (!provider.isShared()) {
      return new Opened(store.read(s -> provider.open(settings)), UnaryOperator.identity());
    }
    checkShared(given);
    UnaryOperator<String> hash = values.get("secret", Keys::hash, StoreChoice::hash);
    return new Opened(store.read(s -> openShared(provider, settings)), hash);
  }

  /** Fails for whatever is wrong and can be found without opening the store. */
  public void check(@Nullable StoreProvider given) {
    settings(Time.system());
    if (given != null
        ? given.isShared()
        : !isMemory() && store().read(s -> provider(s.text())).isShared()) {
      checkShared(given);
    }
  }

  /** Whether {@code store} is given, and not left to its default. */
  public boolean isGiven() {
    return values.find("store").isPresent();
  }

  public boolean isMemory() {
    return store().read(s -> s.text().equalsIgnoreCase(MEMORY));
  }

  /** Names all that a shared store lacks at once, so that one more start is enough. */
  private void checkShared(@Nullable StoreProvider given) {
    String place = given == null ? store().place() : "Weir.builder()";
    var lacking = new StringJoiner(". Also, ");
    if (values.find("secret").isEmpty()) {
      lacking.add(
          "a new secret starts all counts and bans afresh, and a shared store needs that setting. To keep what was stored without one, add "
              + Syntax.beside(place, "secret", NO_SECRET)
              + ", but only for nodes of this version, as earlier ones take that word for a secret. Otherwise add "
              + Syntax.beside(place, "secret", "${WEIR_SECRET}")
              + ", and give all nodes one random value for it (openssl rand -hex 32), so that whoever reads the store cannot guess its clients");
    }
    if (values.find("namespace").isEmpty()) {
      lacking.add(
          "a shared store needs a namespace to keep its counts apart from others': add "
              + Syntax.beside(place, "namespace", "APPLICATION-NAME"));
    }
    if (lacking.length() > 0) {
      throw given == null
          ? store().fail(lacking.toString())
          : new SettingException(place + ": " + lacking + ".");
    }
    values.find("secret").ifPresent(secret -> secret.read(StoreChoice::hash));
  }

  private static UnaryOperator<String> hash(Setting secret) {
    String text = secret.text();
    if (text.matches("(?i)false|off|no|null|~|true|on|yes")) {
      throw new IllegalArgumentException(
          "this would be the secret itself. Give a random text, or "
              + NO_SECRET
              + " to do without");
    }
    if (text.matches("\\$[A-Z][A-Z\\d]*(_[A-Z\\d]+)*|\\$\\(\\w+\\)|%\\w+%|\\{\\{.*}}")) {
      throw new IllegalArgumentException(
          "this would be the secret itself. A variable is written ${NAME}");
    }
    return text.equalsIgnoreCase(NO_SECRET) ? Keys::hash : Keys.keyedHash(text);
  }

  private Setting store() {
    return values.find("store").orElse(Setting.of("store", MEMORY, "the default"));
  }

  private StoreSettings settings(Time time) {
    return new StoreSettings(
        store().read(Setting::text),
        values.get("namespace", "", StoreChoice::namespace),
        values.get(
            "store-timeout",
            Duration.ofMillis(200),
            s -> AmountParser.duration(s.text(), Duration.ofMinutes(1))),
        values.get(
            "max-keys",
            OptionalLong.empty(),
            s -> OptionalLong.of(AmountParser.number(s.text(), 1, Integer.MAX_VALUE))),
        time);
  }

  private Store openShared(StoreProvider provider, StoreSettings settings) {
    Store local = provider(MEMORY).open(settings);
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
    throw InvalidValueException.meaning(
        "expected memory, a URL such as redis://host:6379, or a scheme that a provider on the class path serves",
        Spelling.closest(
            scheme, List.of("memory", "redis", "rediss", "redis-sentinel", "redis-cluster")));
  }

  /** The keys that have another value there. */
  public List<String> differencesFrom(StoreChoice other) {
    return KEYS.stream().filter(key -> !written(key).equals(other.written(key))).toList();
  }

  private Optional<List<String>> written(String key) {
    boolean isDefault = key.equals("store") && isMemory();
    return isDefault ? Optional.empty() : values.find(key).map(Setting::items);
  }

  /** Fails if these settings differ from those of the store that is open. */
  public void checkSameAs(StoreChoice open) {
    for (String key : KEYS) {
      Setting setting = values.find(key).orElse(null);
      if (setting != null && !written(key).equals(open.written(key))) {
        throw setting.fail(
            "the store is open already; give this in the rules file, or where Weir is first built");
      }
    }
  }
}
