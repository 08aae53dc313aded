package dev.weir.config;

import static dev.weir.config.SettingsTable.CACHE_ENTRY_SIZE;
import static dev.weir.config.SettingsTable.CACHE_SIZE;
import static dev.weir.config.SettingsTable.CLIENT_IP_HEADER;
import static dev.weir.config.SettingsTable.EXEMPT;
import static dev.weir.config.SettingsTable.HEADERS;
import static dev.weir.config.SettingsTable.IPV6_PREFIX;
import static dev.weir.config.SettingsTable.MAX_WAITING;
import static dev.weir.config.SettingsTable.ON_STORE_FAILURE;
import static dev.weir.config.SettingsTable.TIME_ZONE;
import static dev.weir.config.SettingsTable.TRUSTED_PROXIES;

import dev.weir.address.Proxies;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.Settings;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** A configuration that has been parsed and checked, with the defaults filled in. */
public final class ParsedConfiguration {
  private final RuleSet rules;
  private final Settings settings;
  private final StoreChoice store;

  ParsedConfiguration(Configuration configuration, Map<String, Setting> all) {
    var values = new ApplicationValues(all, configuration.resources());
    rules = new RuleSet(configuration, all.values());
    var exempt =
        new ArrayList<>(
            CompiledCondition.listOf(configuration.typedExempt().toArray(Condition[]::new)));
    values.get(EXEMPT).ifPresent(exempt::addAll);
    int maxWaiting = values.get(MAX_WAITING).orElse(64);
    var proxies =
        new Proxies(
            values.get(TRUSTED_PROXIES).orElse(List.of()),
            values.get(CLIENT_IP_HEADER).orElse("X-Forwarded-For"),
            values.get(IPV6_PREFIX).orElse(64));
    long cacheSize =
        values.get(CACHE_SIZE).orElse(Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 20));
    settings =
        new Settings(
            rules.rules(),
            rules.decidedAt(),
            rules.pinned(),
            List.copyOf(exempt),
            proxies,
            values.get(HEADERS).orElse(EnumSet.of(HeaderStyle.X_RATELIMIT)),
            values.get(TIME_ZONE).orElse(ZoneOffset.UTC),
            values.get(ON_STORE_FAILURE).orElse(OnStoreFailure.local()),
            maxWaiting,
            rules.queueShare(maxWaiting),
            cacheSize,
            cacheEntrySize(values, cacheSize));
    store = new StoreChoice(values);
  }

  private static int cacheEntrySize(ApplicationValues values, long cacheSize) {
    long size = values.get(CACHE_ENTRY_SIZE).orElse(Math.min(1 << 20, cacheSize / 8));
    if (size > cacheSize / 2) {
      Setting given = values.find(CACHE_ENTRY_SIZE).orElseThrow();
      throw given.fail("an entry can have half of cache-size at most");
    }
    return (int) size;
  }

  public Settings settings() {
    return settings;
  }

  public StoreChoice store() {
    return store;
  }

  /** Fails for a limit of more than a day, which needs {@code store} to be given. */
  public void refuseLongLimits() {
    rules.refuseLongLimits();
  }
}
