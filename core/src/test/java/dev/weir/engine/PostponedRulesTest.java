package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.http.Request;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.Site;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A request that comes by again, for the rules that read its caller. */
class PostponedRulesTest {
  private final Site site = new Site("match: /api/*", "by: user", "limit: 0");
  private final RequestHandler handler = site.weir.handler(FrontEnd.named("front"));

  @AfterEach
  void close() {
    site.weir.close();
  }

  private static Request withBrokenSignIn(Request request) {
    return (Request)
        Proxy.newProxyInstance(
            Request.class.getClassLoader(),
            new Class<?>[] {Request.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("user")) {
                throw new IllegalStateException("the directory is down");
              }
              return method.invoke(request, arguments);
            });
  }

  @Test
  void aRuleGoesByThePathThatTheRequestCameWith() {
    Exchange exchange = handler.begin(get("/api/a"), Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);
    assertThat(exchange.reply()).isNull();

    exchange.resume(get("/internal/a"), Phase.FORWARDED_AFTER_SIGN_IN);

    assertThat(exchange.reply().status()).isEqualTo(429);
  }

  @Test
  void aRuleWhoseDecisionThrewIsStillLeft() {
    Request request = get("/api/a");
    Exchange exchange = handler.begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);
    assertThatThrownBy(() -> exchange.resume(withBrokenSignIn(request), Phase.AFTER_SIGN_IN))
        .hasMessage("the directory is down");

    exchange.resume(request, Phase.FORWARDED_AFTER_SIGN_IN);

    assertThat(exchange.reply().status()).isEqualTo(429);
  }

  @Test
  void aRefusedRequestIsNotDecidedAgain() {
    Request request = get("/api/a");
    handler.begin(request, Phase.AFTER_SIGN_IN, Endpoint.PLAIN);
    handler.begin(request, Phase.FORWARDED, Endpoint.PLAIN);

    assertThat(site.weir.control().rules().get(0).refused()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    401 | Basic realm="a"              | false | false
    401 | Bearer, digest realm="a"     | false | false
    401 | Negotiate                    | false | false
    401 | Basic realm="a"              | true  | true
    401 | Bearer realm="basic service" | false | true
    403 | Basic realm="a"              | false | true
    """)
  void aUsedUpQuotaReplacesAnyAnswerButAChallenge(
      int status, String challenge, boolean hasPassword, boolean isReplaced) {
    Request request = hasPassword ? get("/api/a").with("Authorization", "a") : get("/api/a");

    assertThat(isSecondAnswerReplaced("1/d", request, status, challenge)).isEqualTo(isReplaced);
  }

  @Test
  void aShorterLimitReplacesAChallengeToo() {
    assertThat(isSecondAnswerReplaced("1/h, 1/d", get("/api/a"), 401, "Basic realm=\"a\""))
        .isTrue();
  }

  private static boolean isSecondAnswerReplaced(
      String limit, Request request, int status, String challenge) {
    var site = new Site("match: /api/*", "by: user", "limit: " + limit);
    try (Weir weir = site.weir) {
      RequestHandler handler = weir.handler(FrontEnd.named("front"));
      Request first = get("/api/a");
      handler.begin(first, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN).resume(first, Phase.ANSWERED);
      Exchange exchange = handler.begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);
      exchange.resume(request, Phase.ofAnswer(request, status, List.of(challenge)));
      assertThat(weir.control().rules().get(0).refused())
          .isEqualTo(exchange.reply() == null ? 0 : 1);
      return exchange.reply() != null;
    }
  }
}
