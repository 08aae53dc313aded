package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Calls;
import dev.weir.Limiter;
import dev.weir.control.RuleStatus;
import dev.weir.http.Request;
import dev.weir.observe.Event;
import dev.weir.spi.Exchange;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.spi.ResponseListener;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Page;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose calls a breaker takes requests and Java calls for. */
class BreakerSendersTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  private Exchange inFront(Request request) {
    return site.weir
        .handler(FrontEnd.named("front"))
        .begin(request, Phase.BEFORE_SIGN_IN, Endpoint.PLAIN);
  }

  /** A request that is signed in behind Weir. Returns the status that its client gets. */
  private int send(String user, int status) {
    FakeRequest request = get("/");
    Exchange exchange = inFront(request);
    if (user != null) {
      request.with("User", user);
    }
    exchange.resume(request, Phase.AFTER_SIGN_IN);
    int sent = exchange.reply() == null ? status : exchange.reply().status();
    if (sent >= 500) {
      exchange.noteCaller(request, Phase.AFTER_SIGN_IN);
    }
    exchange.finish(Outcome.of(sent));
    return sent;
  }

  private RuleStatus status() {
    return site.weir.control().rules().get(0);
  }

  @Test
  void oneCallerWithAndWithoutItsPasswordDoesNotOpenItForAll() {
    site = new Site("breaker: on");
    for (int i = 0; i < 30; i++) {
      send("ann", 500);
      send(null, 500);
    }

    assertThat(send("ann", 200)).isEqualTo(503);
    assertThat(send(null, 200)).isEqualTo(503);
    assertThat(send("bob", 200)).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 401, 403, 405, 413, 415})
  void rejectedRequestsHideNoOutage(int rejection) {
    site = new Site("breaker: on");
    for (int i = 0; i < 1000; i++) {
      send("ann", rejection);
    }
    for (int i = 0; i < 10; i++) {
      assertThat(send("user" + i, 500)).isEqualTo(500);
    }

    assertThat(send("bob", 200)).isEqualTo(503);
  }

  @Test
  void nobodyAsksForTheUserWhileAllIsWell() {
    site = new Site("breaker: on");
    FakeRequest plain = get("/");
    List<String> asked = new ArrayList<>();
    var request =
        (Request)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Request.class},
                (proxy, method, arguments) -> {
                  asked.add(method.getName());
                  return method.invoke(plain, arguments);
                });

    Exchange exchange = inFront(request);
    assertThat(exchange.hasRulesLeft()).isFalse();
    exchange.resume(request, Phase.AFTER_SIGN_IN);
    exchange.finish(Outcome.of(200));

    assertThat(asked).contains("peer").doesNotContain("user");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "proceed"})
  void aRefusalBehindTheSignInCostsNothingAndCountsOnce(String fallback) {
    String more = fallback.equals("proceed") ? "fallback: proceed" : "by: ip";
    site = new Site("breaker.minimum-calls: 1", "limit: 2/h", "concurrency: 1", more);
    send("ann", 500);

    assertThat(send("ann", 200)).isEqualTo(fallback.equals("proceed") ? 200 : 503);

    assertThat(status().allowed()).isOne();
    assertThat(send("bob", 200)).isEqualTo(200);
    assertThat(status().allowed()).isEqualTo(2);
    assertThat(status().refused() + status().degraded()).isOne();
    assertThat(status().breakerClients()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"/?q=%zz, 500, 200", "/?q=%4, 500, 200", "/, 501, 200", "/?q=%41, 500, 503"})
  void whatARuntimeRejectsIsNoFailure(String target, int status, int next) {
    site = new Site("breaker.minimum-calls: 1");
    site.send(get(target)).exchange().finish(Outcome.of(status));

    assertThat(site.status(get("/"))).isEqualTo(next);
  }

  @Test
  void anAddressWhoseRequestsMeetNoSignInIsRefusedInFront() {
    site = new Site("breaker.minimum-calls: 1");
    inFront(get("/")).finish(Outcome.of(500));

    assertThat(inFront(get("/")).reply().status()).isEqualTo(503);
    assertThat(inFront(get("/").from("192.0.2.2")).reply()).isNull();
  }

  @Test
  void aUserHasOneShareOfTheProbesAtAllAddresses() {
    site = new Site("breaker.minimum-calls: 2");
    send("bob", 500);
    send("cy", 500);
    site.clock.advance(Duration.ofSeconds(30));
    List<Boolean> passed = new ArrayList<>();
    for (int i = 1; i <= 3; i++) {
      FakeRequest request = get("/").from("192.0.2." + i);
      Exchange exchange = inFront(request);
      exchange.resume(request.with("User", "ann"), Phase.AFTER_SIGN_IN);
      passed.add(exchange.reply() == null);
    }

    assertThat(passed).containsExactly(true, true, false);
    assertThat(send("bob", 200)).isEqualTo(200);
  }

  @Test
  void aCachedPageIsSentFromWhereItWasCopied() {
    site = new Site("breaker.minimum-calls: 2", "fallback: shared-cache");
    site.serve(get("/"), Page.ok("page", "Cache-Control: public"));
    send(null, 500);

    FakeRequest request = get("/");
    Exchange exchange = inFront(request);
    ResponseListener front = exchange.listen(null);
    exchange.resume(request, Phase.AFTER_SIGN_IN);

    assertThat(exchange.reply().status()).isEqualTo(503);
    assertThat(new String(front.onFailure(Outcome.of(503)).body(), UTF_8)).isEqualTo("page");
    assertThat(exchange.reply().status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"breaker.probes: 3", "concurrency: 9"})
  void aJavaCallersKeyIsItsClient(String more) {
    site = new Site("breaker.minimum-calls: 2", more);
    List<Event> events = new ArrayList<>();
    site.weir.control().addListener(events::add);
    Limiter rule = site.weir.rule("default");
    Calls ann = rule.forKey("ann");
    for (int i = 0; i < 2; i++) {
      ann.call(() -> Integer.parseInt("none"), failure -> 0);
    }

    assertThat(ann.call(() -> "called", failure -> "refused")).isEqualTo("refused");
    assertThat(rule.isDegraded()).isFalse();
    assertThat(rule.forKey("bob").call(() -> "called")).isEqualTo("called");
    assertThat(events.get(0).client()).startsWith("#");
  }
}
