package dev.weir.engine;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.spi.MessageLimiter;
import dev.weir.spi.Outcome;
import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests whose client has all of the response before they have ended. */
class FinishingTest {
  private Site site;

  @AfterEach
  void close() {
    site.weir.close();
  }

  /** Returns once the request waits. */
  private FutureTask<Integer> waiter(FakeRequest request) {
    var status = new FutureTask<>(() -> site.status(request));
    var thread = new Thread(status);
    thread.start();
    until("it waits", () -> thread.getState() == Thread.State.TIMED_WAITING || status.isDone());
    return status;
  }

  @ParameterizedTest
  @CsvSource({"concurrency: 1, 503", "concurrency-per-client: 1, 429"})
  void workThatOutlastsTheWaitKeepsItsSlot(String key, int refusal) {
    site = new Site(key);
    Site.Answer first = site.send(get("/"));
    first.exchange().beforeLastByte();

    assertThat(site.status(get("/"))).isEqualTo(refusal);

    first.end();
    assertThat(site.status(get("/"))).isEqualTo(200);
  }

  @Test
  void aFinishingSlotHasOneWaiter() throws Exception {
    site = new Site("concurrency: 1");
    Site.Answer first = site.send(get("/"));
    first.exchange().beforeLastByte();
    FutureTask<Integer> next = waiter(get("/"));

    assertThat(site.status(get("/"))).isEqualTo(503);

    first.end();
    assertThat(next.get()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({
    "concurrency: 1,            enforce",
    "concurrency-per-client: 1, enforce",
    "concurrency: 1,            shadow"
  })
  void whoeverWaitsForAFinishingRequestHoldsNoSlotOfAnotherRule(String key, String mode)
      throws Exception {
    site =
        new Site(
            "rules.all.match: /*",
            "rules.all.concurrency: 5",
            "rules.all.mode: " + mode,
            "rules.late.match: json:/kind=slow",
            "rules.late." + key);
    Site.Answer first = site.send(new FakeRequest("POST /").json("{\"kind\": \"slow\"}"));
    first.exchange().beforeLastByte();
    FutureTask<Integer> next = waiter(new FakeRequest("POST /").json("{\"kind\": \"slow\"}"));

    assertThat(site.weir.rule("all").inFlight()).isEqualTo(1);

    first.end();
    assertThat(next.get()).isEqualTo(200);
    assertThat(site.weir.rule("all").inFlight()).isEqualTo(1);
  }

  @Test
  void withoutAMarkARefusalTakesOneStoreCall() {
    site = new Site("concurrency-per-client: 1");
    Site.Answer earlier = site.send(get("/"));
    earlier.exchange().beforeLastByte();
    earlier.end();
    site.send(get("/"));
    int calls = site.provider.opened.calls();

    assertThat(site.status(get("/"))).isEqualTo(429);

    assertThat(site.provider.opened.calls()).isEqualTo(calls + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"concurrency: 1", "concurrency-per-client: 1"})
  void aHandshakeTriesAgainForASocketThatHasJustClosed(String key) {
    site = new Site(key, "limit: 100/h");
    MessageLimiter closed = site.send(get("/")).exchange().upgrade();
    int calls = site.provider.opened.calls();
    site.provider.opened.fault =
        () -> {
          if (site.provider.opened.calls() > calls) {
            closed.end();
          }
        };

    assertThat(site.status(get("/").with("Sec-WebSocket-Version", "13"))).isEqualTo(200);
  }

  @Test
  void aHeadGivesItsSlotBackOnceAndItsEndlessBodyIsStopped() throws IOException {
    site = new Site("concurrency: 1");
    Site.Answer head = site.send(new FakeRequest("HEAD /"));
    ResponseListener body = head.exchange().listen(null);
    OutputStream events = body.watch(OutputStream.nullOutputStream());

    body.onHead(() -> new Head(200, null, -1, name -> List.of(), List.of()));
    events.write(1);
    assertThat(site.status(get("/"))).isEqualTo(200);

    site.clock.advance(Duration.ofSeconds(1));
    assertThatThrownBy(() -> events.write(1)).isInstanceOf(IOException.class);
    head.end();
    assertThat(site.status(get("/"))).isEqualTo(503);
  }

  @Test
  void aStatusThatNobodyCanReportLeavesALoanChargedAfterAnException() {
    site = new Site("limit: 1/h", "count: 402");

    site.send(get("/")).exchange().finish(Outcome.thrown(new IllegalStateException()));

    assertThat(site.status(get("/"))).isEqualTo(429);
  }
}
