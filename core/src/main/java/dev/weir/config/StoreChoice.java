package dev.weir.config;

import dev.weir.rate.Keys;
import dev.weir.rule.BadValue;
import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The settings that say which store is used. They cannot change while it is open. */
public final class StoreChoice {
  private static final List<String> KEYS = List.of("store", "max-keys");

  /** An open store, and what turns a client's key into what that store may see. */
  public record Opened(Store store, UnaryOperator<String> disguise) {}

  private final Map<String, Setting> all;
  private final Resources resources;

  StoreChoice(Map<String, Setting> all, Resources resources) {
    this.all = all;
    this.resources = resources;
  }

  /** Opens the store, with the provider given or else the one that serves the setting. */
  public Opened open(@Nullable StoreProvider given, Time time) {
    Setting maxKeys = all.get("max-keys");
    OptionalLong most =
        maxKeys == null
            ? OptionalLong.empty()
            : OptionalLong.of(maxKeys.read(s -> Amounts.number(s.text(), 1, Integer.MAX_VALUE)));
    return all.getOrDefault("store", Setting.of("store", "memory", "the default"))
        .read(
            setting -> {
              StoreProvider provider = given != null ? given : provider(setting.text());
              Store store = provider.open(new StoreSettings(setting.text(), most, time));
              return new Opened(store, provider.isShared() ? Keys::hash : UnaryOperator.identity());
            });
  }

  private StoreProvider provider(String url) {
    String scheme = url.split(":", 2)[0].toLowerCase(Locale.ROOT);
    for (StoreProvider provider : resources.services(StoreProvider.class)) {
      if (provider.serves(scheme)) {
        return provider;
      }
    }
    if (scheme.equals("memory")) {
      throw new IllegalArgumentException("add the dependency dev.weir:weir-store-memory");
    }
    throw BadValue.meaning(
        "no store on the class path serves this scheme",
        Spelling.closest(scheme, List.of("memory")));
  }

  /** Fails if these settings differ from those of the store that is open. */
  public void checkSameAs(StoreChoice open) {
    for (String key : KEYS) {
      Setting setting = all.get(key);
      Setting before = open.all.get(key);
      if (setting != null && (before == null || !before.hasSameValue(setting))) {
        throw setting.fail(
            "the store is open already; give this in the rules file, or where Weir is first built");
      }
    }
  }
}
