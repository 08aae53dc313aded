package dev.weir.config;

import dev.weir.address.Proxies;
import dev.weir.address.Range;
import dev.weir.rule.Condition;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.internal.InvalidValueException;
import dev.weir.rule.internal.Settings;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A configuration that has been read and found right. */
public final class ParsedConfiguration {
  private static final List<String> HEADER_STYLES = List.of("x-ratelimit", "ietf", "none");

  private final RuleSet rules;
  private final Settings settings;
  private final StoreChoice store;

  ParsedConfiguration(Configuration configuration, Map<String, Setting> all) {
    var values = new Values(all);
    Resources resources = configuration.resources();
    rules = new RuleSet(configuration, all.values());
    var exempt = new ArrayList<>(configuration.typedExempt());
    exempt.addAll(values.get("exempt", List.of(), s -> exempt(s, resources)));
    int maxWaiting =
        values.get("max-waiting", 64, s -> (int) AmountParser.number(s.text(), 1, 1_000_000));
    var proxies =
        new Proxies(
            values.get("trusted-proxies", List.of(), ParsedConfiguration::ranges),
            values.get("client-ip-header", "X-Forwarded-For", ParsedConfiguration::headerName),
            values.get(
                "ipv6-prefix",
                64,
                s -> (int) AmountParser.number(s.text().replaceFirst("^/", ""), 1, 128)));
    long cacheSize =
        values.get(
            "cache-size",
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 20),
            s -> AmountParser.bytes(s.text(), 10_000, 100_000_000_000L));
    settings =
        new Settings(
            rules.rules(),
            rules.decidedAt(),
            List.copyOf(exempt),
            proxies,
            values.get(
                "headers", EnumSet.of(HeaderStyle.X_RATELIMIT), ParsedConfiguration::headerStyles),
            values.get("time-zone", ZoneOffset.UTC, ParsedConfiguration::zone),
            values.get(
                RuleSettings.ON_STORE_FAILURE,
                OnStoreFailure.local(),
                RuleSettings::onStoreFailure),
            maxWaiting,
            rules.queueShare(maxWaiting),
            cacheSize,
            values.get(
                "cache-entry-size",
                (int) Math.min(1 << 20, cacheSize / 8),
                s -> entrySize(s, cacheSize)));
    store = new StoreChoice(values, resources);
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

  private static int entrySize(Setting setting, long cacheSize) {
    long size = AmountParser.bytes(setting.text(), 1000, 100_000_000);
    if (size > cacheSize / 2) {
      throw new IllegalArgumentException("an entry can have half of cache-size at most");
    }
    return (int) size;
  }

  private static List<Range> ranges(Setting setting) {
    List<String> items =
        setting.list().stream().flatMap(item -> Tokenizer.split(item, ' ').stream()).toList();
    return items.equals(List.of("none"))
        ? List.of()
        : items.stream().flatMap(item -> Range.parse(item).stream()).toList();
  }

  private static String headerName(Setting setting) {
    String name = setting.text();
    if (!name.matches("[\\w-]+")) {
      throw new IllegalArgumentException("expected the name of one header, such as X-Real-IP");
    }
    return name;
  }

  private static List<Condition> exempt(Setting setting, Resources resources) {
    List<Condition> conditions = List.of(ConditionParser.parse(setting, resources));
    if (conditions.stream().flatMap(Condition::undeclaredVariables).findAny().isPresent()) {
      throw new IllegalArgumentException("path:NAME needs {NAME} in the same condition's path");
    }
    return conditions;
  }

  private static Set<HeaderStyle> headerStyles(Setting setting) {
    Set<HeaderStyle> styles = EnumSet.noneOf(HeaderStyle.class);
    for (String word : setting.list()) {
      switch (Spelling.oneOf(word, HEADER_STYLES)) {
        case "x-ratelimit" -> styles.add(HeaderStyle.X_RATELIMIT);
        case "ietf" -> styles.add(HeaderStyle.IETF);
        default -> {
          if (setting.list().size() > 1) {
            throw new IllegalArgumentException("none stands alone");
          }
        }
      }
    }
    return styles;
  }

  private static ZoneId zone(Setting setting) {
    try {
      return ZoneId.of(setting.text());
    } catch (DateTimeException e) {
      throw InvalidValueException.meaning(
          "expected a time zone such as Europe/Berlin, UTC or +02:00",
          Spelling.closest(setting.text(), ZoneId.getAvailableZoneIds()));
    }
  }
}
