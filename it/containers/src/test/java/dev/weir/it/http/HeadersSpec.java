package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which limit headers are sent, and what they count. The clock suite checks their times. */
@TestInstance(PER_CLASS)
abstract class HeadersSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            headers: x-ratelimit, ietf
            rules:
              count:  {match: /count,    limit: 2/h}
              bucket: {match: /bucket,   limit: 1/h burst 5}
              wide:   {match: /shop/*,   limit: [4/h, 100/d]}
              narrow: {match: /shop/pay, limit: 2/h, by: user}
            """);
  }

  @Test
  void remainingCountsDownOnPassedAndRefusedRequests() {
    List<Response> responses = Stream.generate(app.get("/count")::send).limit(3).toList();

    assertThat(responses).extracting(Response::status).containsExactly(200, 200, 429);
    assertThat(responses).extracting(Response::limit).containsOnly(2L);
    assertThat(responses).extracting(Response::remaining).containsExactly(1L, 0L, 0L);
    assertThat(responses.get(1).header("Retry-After")).isNull();
  }

  @Test
  void theLimitOfABucketIsItsBurst() {
    Response response = app.get("/bucket").send();

    assertThat(response.limit()).isEqualTo(5);
    assertThat(response.remaining()).isEqualTo(4);
    assertThat(response.header("RateLimit-Policy")).isEqualTo("\"bucket\";q=5;w=18000");
  }

  @Test
  void xRateLimitDescribesTheLimitWithTheFewestRemaining() {
    Call pay = app.get("/shop/pay").peer("203.0.113.1");

    assertThat(pay.user("ann").send().limit()).isEqualTo(2);
    assertThat(pay.user("ann").send().limit()).isEqualTo(2);
    assertThat(pay.user("bob").send().remaining()).isEqualTo(1);

    Response last = pay.user("carol").send();
    assertThat(last.limit()).isEqualTo(4);
    assertThat(last.remaining()).isZero();
  }

  @Test
  void theIetfHeadersListEveryLimit() {
    Response response = app.get("/shop/pay").user("dave").send();

    assertThat(response.list("RateLimit-Policy"))
        .containsExactlyInAnyOrder(
            "\"wide-1h\";q=4;w=3600", "\"wide-1d\";q=100;w=86400", "\"narrow\";q=2;w=3600");
    assertThat(response.list("RateLimit"))
        .map(limit -> limit.replaceFirst(";t=(\\d+)(;a=\\d+);w=\\1$", "$2"))
        .containsExactlyInAnyOrder(
            "\"wide-1h\";r=3;a=3", "\"wide-1d\";r=99;a=99", "\"narrow\";r=1;a=1");
  }

  @ParameterizedTest
  @CsvSource({"ietf, RateLimit RateLimit-Policy Retry-After", "none, Retry-After"})
  void theSettingChoosesTheHeaders(String setting, String sent, Deployer deployer) {
    Call call = deployer.deploy("limit: 1/h\nheaders: " + setting).get("/");
    call.exhaust();

    assertThat(call.send().weirHeaders()).containsExactlyInAnyOrder(sent.split(" "));
  }
}
