package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Visitor;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.http.DegradationResponder;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Weir's settings, and how clients show themselves. Each differs from the plain one in one way. */
public enum Scenario {
  /** One sliding window for each IPv4 address, on all paths, with the X-RateLimit headers. */
  PLAIN("a sliding window"),
  TOKEN_BUCKET("a token bucket"),
  FIXED_WINDOW("a fixed window"),
  PACED("a leaky bucket"),
  THREE_LIMITS("three limits"),
  IETF_HEADERS("IETF headers"),
  HEADER_KEY("a header as the key"),
  LONG_HEADERS("a key of 2 kB, among 30 headers"),
  IPV4_ONE_PROXY("IPv4 behind one proxy"),
  IPV6_THREE_PROXIES("IPv6 behind three proxies"),
  LONG_PATH("a path of 2 kB, in 100 segments"),
  ONE_PATH_RULE("1 path rule"),
  THOUSAND_PATH_RULES("1,000 path rules"),

  REFUSAL("the plain refusal"),
  PAGE("the same, as a page for a browser"),
  FILE("`file`"),
  REDIRECT("`redirect`"),
  PROCEED("`proceed`"),
  CLASS("`class`"),
  CACHE("`cache`"),
  SHARED_CACHE("`shared-cache`"),
  WAITING_ROOM("`waiting-room`, a new ticket"),

  /** The request names a plan, and the rule has none. */
  NO_PLANS("no plans"),
  PLANS("plans"),
  RATE_QUOTA_BAN("a rate limit, a quota and a ban"),
  COUNT_KEPT("`count`, which keeps the permit"),
  COUNT_RETURNED("`count`, which gives it back"),
  FORM_SMALL("`form:`, 100 B"),
  FORM_LARGEST("`form:`, 1 MiB"),
  JSON_SMALL("`json:`, 100 B"),
  JSON_LARGEST("`json:`, 1 MiB");

  private static final String KEY_HEADER = "X-Api-Key";
  private static final String LIMIT = "rules.api.limit";
  private static final String FALLBACK = "rules.api.fallback";
  private static final String AMPLE = Quota.AMPLE.window();
  private static final String QUOTA = ", 1000000000/month";

  final String label;

  Scenario(String label) {
    this.label = label;
  }

  static Scenario named(String word) {
    return Axis.constant(Scenario.class, word);
  }

  static Scenario of(Row row) {
    return named(row.cell().get("scenario"));
  }

  static Axis axis(Scenario... scenarios) {
    return new Axis("scenario", Axis.words(scenarios));
  }

  /** Whether each client is refused after its first request. */
  boolean refuses() {
    return compareTo(REFUSAL) >= 0 && compareTo(WAITING_ROOM) <= 0;
  }

  /** The fallback step that answers. */
  @Nullable String step() {
    return refuses() && this != REFUSAL && this != PAGE ? Axis.word(this) : null;
  }

  /** What a new client has. */
  int permits() {
    return refuses() || this == PACED ? 1 : Quota.AMPLE.permits();
  }

  int clients() {
    return this == FORM_LARGEST || this == JSON_LARGEST ? 10 : FilterBenchmark.CLIENTS;
  }

  Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("rules.api.match", "/*");
    settings.put(LIMIT, refuses() ? Quota.SINGLE.window() : AMPLE);
    settings.putAll(
        switch (this) {
          case PLAIN, REFUSAL, PAGE, NO_PLANS -> Map.of();
          case TOKEN_BUCKET -> Map.of(LIMIT, Quota.AMPLE.bucket());
          case FIXED_WINDOW -> Map.of(LIMIT, AMPLE + " fixed");
          case PACED -> Map.of(LIMIT, "100000/s paced");
          case THREE_LIMITS -> Map.of(LIMIT, AMPLE + ", 1000000000/s burst 1000000000" + QUOTA);
          case IETF_HEADERS -> Map.of("headers", "ietf");
          case HEADER_KEY, LONG_HEADERS -> Map.of("rules.api.by", "header:" + KEY_HEADER);
          case IPV4_ONE_PROXY, IPV6_THREE_PROXIES -> Map.of("trusted-proxies", "10.0.0.0/8");
          case LONG_PATH -> Map.of("rules.api.match", "GET /api/orders/{id}/*");
          case ONE_PATH_RULE -> pathRules(1, Quota.AMPLE);
          case THOUSAND_PATH_RULES -> pathRules(1000, Quota.AMPLE);
          case FILE -> Map.of(FALLBACK, "file:classpath:busy.html");
          case REDIRECT -> Map.of(FALLBACK, "redirect:/busy");
          case PROCEED -> Map.of(FALLBACK, "proceed");
          case CLASS -> Map.of(FALLBACK, "class:" + Apology.class.getName());
          case CACHE, SHARED_CACHE -> Map.of(FALLBACK, Axis.word(this), "cache-size", "64MB");
          case WAITING_ROOM -> Map.of(LIMIT, "1/20s paced", FALLBACK, "waiting-room:1d");
          case PLANS -> Peers.plans(Quota.AMPLE);
          case RATE_QUOTA_BAN -> Map.of(LIMIT, AMPLE + QUOTA, "rules.api.ban", "15min, 1d");
          case COUNT_KEPT -> Map.of("rules.api.count", "2xx");
          case COUNT_RETURNED -> Map.of("rules.api.count", "401");
          case FORM_SMALL, FORM_LARGEST -> Map.of("rules.api.by", "form:user");
          case JSON_SMALL, JSON_LARGEST -> Map.of("rules.api.by", "json:/user");
        });
    return settings;
  }

  /** Only the rule {@code api} matches the request, however many there are. */
  public static Map<String, String> pathRules(int count, Quota quota) {
    Map<String, String> rules = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      String rule = i == 0 ? "rules.api" : "rules.other" + i;
      rules.put(rule + ".match", "GET /api/" + (i == 0 ? "orders" : "things" + i) + "/{id}");
      rules.put(rule + ".limit", quota.window());
    }
    return rules;
  }

  void prepare(Exchange exchange) {
    FakeRequest request = exchange.request;
    switch (this) {
      case IPV4_ONE_PROXY, IPV6_THREE_PROXIES -> request.clientHeader = "X-Forwarded-For";
      case PAGE ->
          request.add(
              "Accept",
              "text/html,application/xhtml+xml,application/xml;q=0.9,image/webp,*/*;q=0.8");
      case HEADER_KEY -> request.clientHeader = KEY_HEADER;
      case LONG_HEADERS -> {
        request.clientHeader = KEY_HEADER;
        IntStream.range(1, 30).forEach(i -> request.add("X-Header-" + i, "v".repeat(100)));
      }
      case LONG_PATH -> request.path += "/a-segment-of-a-path".repeat(100);
      case CACHE, SHARED_CACHE -> exchange.answerWith(200);
      case NO_PLANS, PLANS -> request.plan = "pro";
      case FORM_SMALL -> request.post(Upload.form(100));
      case FORM_LARGEST -> request.post(Upload.form(1 << 20));
      case JSON_SMALL -> request.post(Upload.json(100));
      case JSON_LARGEST -> request.post(Upload.json(1 << 20));
      default -> {}
    }
  }

  /** The n-th client's address, or what stands for it in a header or the body. */
  String client(int n) {
    return switch (this) {
      case IPV4_ONE_PROXY -> "198.18.%d.%d".formatted(n / 256, n % 256);
      // The third proxy is the peer.
      case IPV6_THREE_PROXIES ->
          "2001:db8:85a3:%x:1319:8a2e:370:7348, 10.1.0.7, 10.2.0.9".formatted(n);
      case HEADER_KEY -> "key-%028x".formatted(n);
      case LONG_HEADERS -> "k".repeat(1992) + "%08x".formatted(n);
      case FORM_SMALL, FORM_LARGEST, JSON_SMALL, JSON_LARGEST -> Upload.user(n);
      default -> Visitor.address(n);
    };
  }

  /** The least that a user's own step can do. */
  public static final class Apology implements DegradationResponder {
    private final Optional<Reply> reply = Optional.of(Reply.of(429, "text/plain", "Sorry."));

    @Override
    public Optional<Reply> respond(Request request, Refusal refusal) {
      return reply;
    }
  }
}
