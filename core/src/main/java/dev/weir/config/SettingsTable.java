package dev.weir.config;

import static dev.weir.config.SettingKey.Shape.list;
import static dev.weir.config.SettingKey.Shape.listOf;
import static dev.weir.config.SettingKey.Shape.map;
import static dev.weir.config.SettingKey.Shape.oneOf;
import static dev.weir.config.SettingKey.Shape.scalar;
import static dev.weir.config.SettingKey.Trait.LOOKS_LIKE_A_DEFAULT;
import static dev.weir.config.SettingKey.Trait.MAKES_A_RULE;
import static dev.weir.config.SettingKey.Trait.NEEDS_RESTART;
import static dev.weir.config.SettingKey.Trait.OVERRIDABLE;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.address.AddressRange;
import dev.weir.config.SettingKey.Shape;
import dev.weir.config.SettingKey.Trait;
import dev.weir.rule.BreakerSettings;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.Limit;
import dev.weir.rule.OnStoreFailure;
import dev.weir.rule.Rule;
import dev.weir.rule.internal.CompiledCondition;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every key that Weir knows. Parsing, the suggestions for unknown keys and the checks of overrides
 * and reloads all follow from this table.
 *
 * <p>A new rule key is an entry here, the method of {@link Rule.Builder} that it calls, and a row
 * in docs/settings.md. An application key is a constant, whose value {@link ParsedConfiguration} or
 * {@link StoreChoice} asks for. {@link SettingValue} parses the usual forms of a value.
 */
final class SettingsTable {
  /** What stands before a rule's name in a key. */
  static final String RULES = "rules.";

  static final List<SettingKey<?>> APPLICATION_KEYS = new ArrayList<>();
  static final List<SettingKey<Consumer<RuleDraft>>> RULE_KEYS = new ArrayList<>();

  private static final Duration DAY = Duration.ofDays(1);

  static final SettingKey<String> CONFIG =
      key("config", "The rules file, or none.")
          .ofApplication(scalar("classpath:weir.yaml"), SettingValue::text);
  static final SettingKey<String> STORE =
      key("store", "Where the counts are kept: memory, or a shared store's URL.", NEEDS_RESTART)
          .ofApplication(scalar("redis://cache:6379"), SettingValue::text);
  static final SettingKey<String> NAMESPACE =
      key("namespace", "Keeps applications on one store apart.", NEEDS_RESTART)
          .ofApplication(scalar("shop"), SettingValue::namespace);
  static final SettingKey<String> SECRET =
      key("secret", "Keeps a store's readers from guessing clients.", NEEDS_RESTART, Trait.SECRET)
          .ofApplication(scalar("${WEIR_SECRET:-none}"), SettingValue::secret);
  static final SettingKey<Duration> STORE_TIMEOUT =
      key("store-timeout", "The longest that a request waits for a shared store.", NEEDS_RESTART)
          .ofApplication(scalar("200ms"), value -> value.duration(Duration.ofMinutes(1)));
  static final SettingKey<OnStoreFailure> ON_STORE_FAILURE =
      key("on-store-failure", "What decides when a shared store does not.")
          .ofApplication(scalar("local 33%"), SettingValue::onStoreFailure);
  static final SettingKey<Integer> MAX_KEYS =
      key("max-keys", "The clients that the memory store tracks for each rule.", NEEDS_RESTART)
          .ofApplication(scalar("100_000"), value -> value.number(Integer.MAX_VALUE));
  static final SettingKey<Integer> MAX_WAITING =
      key("max-waiting", "The requests that may wait at once, over all rules.")
          .ofApplication(scalar("64"), SettingValue::count);
  static final SettingKey<List<AddressRange>> TRUSTED_PROXIES =
      key("trusted-proxies", "The proxies that may name a client's address.")
          .suggestedFor("proxies")
          .ofApplication(list("10.0.0.0/8, ::1"), SettingValue::ranges);
  static final SettingKey<String> CLIENT_IP_HEADER =
      key("client-ip-header", "The one header in which trusted proxies name the client.")
          .ofApplication(scalar("X-Real-IP"), SettingValue::headerName);
  static final SettingKey<Integer> IPV6_PREFIX =
      key("ipv6-prefix", "How many leading bits of an IPv6 address make one client.")
          .ofApplication(scalar("56"), SettingValue::prefixLength);
  static final SettingKey<Set<HeaderStyle>> HEADERS =
      key("headers", "The response headers that describe the limits.")
          .ofApplication(listOf("x-ratelimit", "ietf", "none"), SettingValue::headerStyles);
  static final SettingKey<ZoneId> TIME_ZONE =
      key("time-zone", "Where fixed windows and months begin.")
          .ofApplication(scalar("Europe/Berlin"), SettingValue::zone);
  static final SettingKey<List<CompiledCondition>> EXEMPT =
      key("exempt", "The requests that no rule applies to.")
          .ofApplication(list("/health, ip=10.0.0.0/8"), SettingValue::exemptions);
  static final SettingKey<Long> CACHE_SIZE =
      key("cache-size", "The size of all cached responses.")
          .ofApplication(scalar("64MiB"), value -> value.bytes(10_000, 100_000_000_000L));
  static final SettingKey<Long> CACHE_ENTRY_SIZE =
      key("cache-entry-size", "The size of the largest body that is cached.")
          .ofApplication(scalar("500kB"), value -> value.bytes(1000, 100_000_000));
  static final SettingKey<List<String>> DECIDES =
      key("decides", "The rules that are decided at this front end and nowhere else.")
          .ofApplication(list("api, export"), SettingValue::list);

  static {
    key("match", "The requests that the rule applies to.", MAKES_A_RULE)
        .suggestedFor("path", "url")
        .ofRule(list("POST /login, /admin/*"), (rule, value) -> rule.match(value.conditions()));
    key("except", "The requests that the rule leaves alone.", LOOKS_LIKE_A_DEFAULT)
        .suggestedFor("exclude")
        .ofRule(list("role=admin"), (rule, value) -> rule.except(value.conditions()));
    key("by", "Who is counted: one source, or several joined with +.", LOOKS_LIKE_A_DEFAULT)
        .suggestedFor("key")
        .ofRule(list("ip + form:username"), (rule, value) -> rule.by(value.joinedSources()));
    key("limit", "The limits, which a request must all pass.", MAKES_A_RULE, OVERRIDABLE)
        .suggestedFor("rate")
        .ofRule(list("10/s burst 50, 1000/h"), (rule, value) -> rule.limit(value.limits()));
    key("cost", "The permits that a request takes: a number, or attribute:NAME.")
        .suggestedFor("weight")
        .ofRule(scalar("5"), SettingsTable::setCost);
    key("fallback", "The steps that are tried in turn for a refused request.", LOOKS_LIKE_A_DEFAULT)
        .ofRule(list("cache, redirect:/busy"), (rule, value) -> rule.fallback(value.steps()));
    key("max-stale", "The oldest cached response that is served.")
        .ofRule(scalar("1h"), (rule, value) -> rule.maxStale(value.duration(Duration.ofDays(366))));
    key("cache-ignore", "The parameters, cookies and headers that do not change a response.")
        .ofRule(list("utm_*, cookie:_ga*"), (rule, value) -> rule.cacheIgnore(value.array()));
    key("mode", "Whether the rule is enforced.", OVERRIDABLE, LOOKS_LIKE_A_DEFAULT)
        .ofRule(oneOf("enforce", "shadow", "off", "degrade"), (rule, v) -> rule.mode(v.mode()));
    key("on-store-failure", "What decides for this rule when a shared store does not.")
        .ofRule(scalar("deny"), (rule, value) -> rule.onStoreFailure(value.onStoreFailure()));

    key("plan", "What names a request's plan: a source, or role.")
        .ofRule(scalar("attribute:plan"), SettingsTable::setPlan);
    key("plans", "Each plan's limits, in the place of the rule's.", OVERRIDABLE)
        .ofRule(map("100/s, 5000/h"), (rule, value) -> rule.plans(value.mapKey(), value.limits()));
    key("count", "The statuses that stay charged.")
        .ofRule(list("401, 5xx"), (rule, value) -> rule.count(value.statuses()));
    key("ban", "The length of a client's first ban, its second and so on, or manual.")
        .ofRule(list("15min, 1h"), (rule, value) -> rule.ban(value.banLengths()));
    key("ban-after", "The refusals that bring a ban.")
        .ofRule(scalar("3"), (rule, value) -> rule.banAfter(value.count()));
    key("messages", "The limits of each client's WebSocket messages.", MAKES_A_RULE)
        .ofRule(list("10/s"), (rule, value) -> rule.messages(LimitParser.parse(value.list())));

    key("concurrency", "The requests in flight on this node, or auto.", MAKES_A_RULE, OVERRIDABLE)
        .ofRule(scalar("20"), SettingsTable::setConcurrency);
    key("concurrency-per-client", "The requests in flight for each client.", MAKES_A_RULE)
        .ofRule(scalar("2"), (rule, value) -> rule.concurrencyPerClient(value.count()));
    key("wait", "How long a request may wait for a slot, or for a permit of a bucket.")
        .ofRule(scalar("2s"), (rule, value) -> rule.waitUpTo(value.durationOrZero(DAY)));
    key("queue", "How many requests may wait.")
        .ofRule(scalar("10"), (rule, value) -> rule.queue(value.count()));
    key("bandwidth", "How fast each client gets its responses.")
        .ofRule(scalar("500kB/s"), (rule, value) -> rule.bandwidth(value.bytesPerSecond()));
    key("shed-above", "The load of the process above which requests are refused.", MAKES_A_RULE)
        .ofRule(scalar("cpu 80%"), (rule, value) -> rule.shedAboveCpu(value.cpuPercent()));

    key("breaker", "Whether the rule has a circuit breaker.", OVERRIDABLE)
        .ofBreaker(scalar("on"), (breaker, value) -> value.isBreakerOn() ? breaker : null);
    key("breaker.failure-rate", "The share of failed calls at which it opens.", MAKES_A_RULE)
        .ofBreaker(scalar("50%"), (breaker, value) -> breaker.withFailureRate(value.percent()));
    key("breaker.minimum-calls", "The calls that it needs before it can open.", MAKES_A_RULE)
        .ofBreaker(scalar("10"), (breaker, value) -> breaker.withMinimumCalls(value.count()));
    key("breaker.window", "How far back calls count.", MAKES_A_RULE)
        .ofBreaker(scalar("60s"), (breaker, value) -> breaker.withWindow(value.duration(DAY)));
    key("breaker.open-for", "How long it stays open.", MAKES_A_RULE)
        .ofBreaker(scalar("30s"), (breaker, value) -> breaker.withOpenFor(value.duration(DAY)));
    key("breaker.probes", "The calls that must succeed for it to close.", MAKES_A_RULE)
        .ofBreaker(scalar("3"), (breaker, value) -> breaker.withProbes(value.count()));
    key("breaker.slow-call", "How long a call may take before it fails, or off.", MAKES_A_RULE)
        .ofBreaker(
            scalar("5s"), (breaker, value) -> breaker.withSlowCall(value.durationOrOff(DAY)));
  }

  private SettingsTable() {}

  private static void setCost(Rule.Builder rule, SettingValue value) {
    String text = value.text();
    if (text.matches("(?i)attribute *: *\\S+")) {
      rule.costFromAttribute(text.substring(text.indexOf(':') + 1).strip());
    } else {
      require(text.matches("[\\d_]+"), "a cost is a whole number, or attribute:NAME");
      rule.cost(AmountParser.number(text, 0, Limit.MAX_COUNT));
    }
  }

  private static void setPlan(Rule.Builder rule, SettingValue value) {
    if (value.text().equalsIgnoreCase("role")) {
      rule.planByRole();
    } else {
      rule.plan(SourceParser.parse(value.text(), value.resources()));
    }
  }

  private static void setConcurrency(Rule.Builder rule, SettingValue value) {
    if (value.text().matches("\\p{L}+")) {
      Spelling.oneOf(value.text(), List.of("auto")); // fails for any other word
      rule.autoConcurrency();
    } else {
      rule.concurrency(value.count());
    }
  }

  static boolean isApplicationKey(String key) {
    return APPLICATION_KEYS.stream().anyMatch(entry -> entry.covers(key));
  }

  /** The entry for a key within a rule, as {@code limit} or {@code plans.pro}. */
  static @Nullable SettingKey<Consumer<RuleDraft>> ruleKey(String key) {
    return RULE_KEYS.stream().filter(entry -> entry.covers(key)).findFirst().orElse(null);
  }

  /** Whether a key belongs to a rule even where it stands outside any named one. */
  static boolean isRuleOnly(String key) {
    return ruleKey(key) != null && !isApplicationKey(key);
  }

  static Stream<SettingKey<?>> all() {
    return Stream.concat(APPLICATION_KEYS.stream(), RULE_KEYS.stream());
  }

  static List<String> namesOf(Trait trait) {
    return all().filter(entry -> entry.is(trait)).map(SettingKey::name).toList();
  }

  private static NewKey key(String name, String description, Trait... traits) {
    return new NewKey(name, description, Set.of(traits), List.of());
  }

  /** The first half of an entry. Each {@code of} method completes it and adds it to the table. */
  private record NewKey(String name, String description, Set<Trait> traits, List<String> synonyms) {
    NewKey suggestedFor(String... words) {
      return new NewKey(name, description, traits, List.of(words));
    }

    <T> SettingKey<T> ofApplication(Shape shape, Function<SettingValue, T> parser) {
      var key = new SettingKey<>(name, description, traits, synonyms, shape, parser);
      APPLICATION_KEYS.add(key);
      return key;
    }

    void ofRule(Shape shape, BiConsumer<Rule.Builder, SettingValue> parser) {
      addRuleKey(shape, value -> draft -> parser.accept(draft.builder, value));
    }

    void ofBreaker(
        Shape shape, BiFunction<BreakerSettings, SettingValue, @Nullable BreakerSettings> parser) {
      addRuleKey(shape, value -> draft -> draft.changeBreaker(old -> parser.apply(old, value)));
    }

    private void addRuleKey(Shape shape, Function<SettingValue, Consumer<RuleDraft>> parser) {
      RULE_KEYS.add(new SettingKey<>(name, description, traits, synonyms, shape, parser));
    }
  }
}
