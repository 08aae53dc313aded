package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a request is charged: its cost, in every limit or in none, and exactly under load. */
@TestInstance(PER_CLASS)
abstract class ChargesSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              fixed-cost: {match: /fixed-cost, limit: 10/h, cost: 3}
              own-cost:   {match: /own-cost,   limit: 10/h, cost: attribute:items}
              before:     {match: /two/*,      limit: 10/h}
              narrow:     {match: /two/narrow, limit: 2/h}
              after:      {match: /two/*,      limit: 9/h, by: global}
              window:     {match: /window,     limit: 100/d}
              bucket:     {match: /bucket,     limit: 1/d burst 100}
              everyone:   {match: /shared/*,   limit: 100/d, by: global}
              each:       {match: /shared/own, limit: 20/d, by: user}
            """);
  }

  @Test
  void aRequestTakesItsCost() {
    assertThat(app.get("/fixed-cost").exhaust()).isEqualTo(3);
    assertThat(app.get("/fixed-cost").send().remaining()).isEqualTo(1);
  }

  @Test
  void anAttributeGivesTheCost() {
    Call call = app.get("/own-cost").peer("203.0.113.1");

    assertThat(call.attribute("items", "7").send().remaining()).isEqualTo(3);
    assertThat(call.attribute("items", "4").status()).isEqualTo(429);
    assertThat(call.attribute("items", "3").statuses(2)).containsExactly(200, 429);
  }

  @Test
  void aMissingOrUnreadableCostIsOne() {
    Call call = app.get("/own-cost").peer("203.0.113.2");

    assertThat(call.send().remaining()).isEqualTo(9);
    assertThat(call.attribute("items", "many").send().remaining()).isEqualTo(8);
    assertThat(call.attribute("items", "-5").send().remaining()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(longs = {11, Long.MAX_VALUE})
  void aCostAboveTheLimitIsNotToldToRetry(long cost) {
    Response response = app.get("/own-cost").attribute("items", Long.toString(cost)).send();

    assertThat(response.status()).isEqualTo(429);
    assertThat(response.header("Retry-After")).isNull();
    assertThat(response.remaining()).isEqualTo(10);
  }

  @Test
  void aRefusalByOneRuleSpendsNothingInTheOthers() {
    assertThat(app.get("/two/narrow").statuses(5)).containsExactly(200, 200, 429, 429, 429);

    assertThat(app.get("/two/other").exhaust()).isEqualTo(7);
    assertThat(app.get("/two/other").send().list("X-RateLimit-Limit")).containsExactly("9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/window", "/bucket"})
  void concurrentRequestsEachTakeAPermitOfTheirOwn(String path) throws Exception {
    List<Response> responses = concurrently(Collections.nCopies(250, app.get(path)));

    assertThat(responses).extracting(Response::status).containsOnly(200, 429);
    assertThat(responses.stream().filter(r -> r.status() == 200).map(Response::remaining).sorted())
        .isEqualTo(LongStream.range(0, 100).boxed().toList());
  }

  @Test
  void concurrentRefusalsSpendNothingInASharedLimit() throws Exception {
    List<Call> calls =
        IntStream.range(0, 240).mapToObj(i -> app.get("/shared/own").user("u" + i % 3)).toList();

    assertThat(concurrently(calls)).filteredOn(r -> r.status() == 200).hasSize(60);
    assertThat(app.get("/shared/other").send().remaining()).isEqualTo(39);
  }

  private static List<Response> concurrently(List<Call> calls) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      var responses = new ArrayList<Response>();
      for (Future<Response> sent : calls.stream().map(c -> threads.submit(c::send)).toList()) {
        responses.add(sent.get());
      }
      return responses;
    } finally {
      threads.shutdownNow();
    }
  }
}
