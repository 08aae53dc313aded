package dev.weir.benchmarks.filter;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Visitor;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Weir's settings, and how clients show themselves. Each differs from the plain one in one way. */
enum Scenario {
  /** One sliding window for each IPv4 address, on all paths, with the X-RateLimit headers. */
  PLAIN,
  TOKEN_BUCKET,
  ONE_PATH_RULE,
  THOUSAND_PATH_RULES,
  IPV6_THREE_PROXIES,
  HEADER_KEY,
  THREE_LIMITS,
  IETF_HEADERS,
  REFUSAL;

  private static final String KEY_HEADER = "X-Api-Key";

  static Scenario named(String word) {
    return Axis.constant(Scenario.class, word);
  }

  Quota quota() {
    return this == REFUSAL ? Quota.SINGLE : Quota.AMPLE;
  }

  Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("rules.api.match", "/*");
    settings.put("rules.api.limit", quota().window());
    settings.putAll(
        switch (this) {
          case PLAIN, REFUSAL -> Map.of();
          case TOKEN_BUCKET -> Map.of("rules.api.limit", quota().bucket());
          case ONE_PATH_RULE -> pathRules(1);
          case THOUSAND_PATH_RULES -> pathRules(1000);
          case IPV6_THREE_PROXIES -> Map.of("trusted-proxies", "10.0.0.0/8");
          case HEADER_KEY -> Map.of("rules.api.by", "header:" + KEY_HEADER);
          case THREE_LIMITS ->
              Map.of(
                  "rules.api.limit",
                  quota().window() + ", 1000000000/s burst 1000000000, 1000000000/month");
          case IETF_HEADERS -> Map.of("headers", "ietf");
        });
    return settings;
  }

  /** The header that tells clients apart, or null if their address does. */
  @Nullable String clientHeader() {
    return switch (this) {
      case IPV6_THREE_PROXIES -> "X-Forwarded-For";
      case HEADER_KEY -> KEY_HEADER;
      default -> null;
    };
  }

  /** The n-th client's value of that header, or its address. */
  String client(int n) {
    return switch (this) {
      // The third proxy is the peer.
      case IPV6_THREE_PROXIES ->
          "2001:db8:85a3:%x:1319:8a2e:370:7348, 10.1.0.7, 10.2.0.9".formatted(n);
      case HEADER_KEY -> "key-%028x".formatted(n);
      default -> Visitor.address(n);
    };
  }

  /** Only one of the rules matches the request, however many there are. */
  private Map<String, String> pathRules(int count) {
    Map<String, String> rules = new LinkedHashMap<>();
    rules.put("rules.api.match", "GET /api/orders/{id}");
    for (int i = 1; i < count; i++) {
      rules.put("rules.other" + i + ".match", "GET /api/things" + i + "/{id}");
      rules.put("rules.other" + i + ".limit", quota().window());
    }
    return rules;
  }
}
