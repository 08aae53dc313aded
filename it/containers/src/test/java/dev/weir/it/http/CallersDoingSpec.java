package dev.weir.it.http;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Http2Stream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a caller does wrong is no failure of the service. Each request comes from an address of its
 * own, whose breaker one failure would open, and meets a rule with a fallback and one without.
 */
@TestInstance(PER_CLASS)
public abstract class CallersDoingSpec {
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final String KEYS =
      "concurrency: 99, breaker: {minimum-calls: 1, failure-rate: 100%, window: 1h, open-for: 1h}";
  private static final String RULES =
      """
      trusted-proxies: 127.0.0.1
      rules:
        bare: {match: header:Test-Rule=bare, %s}
        file: {match: header:Test-Rule=file, fallback: 'file:/WEB-INF/sorry.txt', %s}
      """
          .formatted(KEYS, KEYS);
  private static final List<String> WAYS =
      List.of("plain", "wrapped", "caught", "async", "dispatched");

  private App app;
  private InetSocketAddress impatient;
  private InetSocketAddress http2;
  private int clients;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer.bareWar().readings().yaml(RULES).file("/WEB-INF/sorry.txt", "sorry"));
    impatient = deployer.server().listenImpatiently();
    http2 = deployer.server().listenForHttp2();
    // With a success in its window, no rule opens for all.
    Stream.of("bare", "file")
        .forEach(rule -> app.get("/ends/now").header("Test-Rule", rule).send());
  }

  private Call post(String way, String part) {
    return app.post("/reads/" + way + "/" + part);
  }

  /** One request of one client under one rule. */
  private final class Attempt {
    final String rule;
    final String address = "10.0.%d.%d".formatted(++clients / 256, clients % 256);
    final Call call;

    Attempt(Call call, String rule) {
      this.rule = rule;
      this.call = own(call);
    }

    private Call own(Call other) {
      return other.header("Test-Rule", rule).header("X-Forwarded-For", address);
    }

    boolean hasOpenedBreaker() {
      app.awaitLoad("");
      return own(app.get("/ends/now")).status() != 200;
    }

    @Override
    public String toString() {
      return rule + " " + call.requestLine();
    }
  }

  private List<Attempt> attempts(Stream<Call> calls) {
    return calls
        .flatMap(call -> Stream.of(new Attempt(call, "bare"), new Attempt(call, "file")))
        .toList();
  }

  private void assertNoFailures(Function<String, Call> ofWay) throws IOException {
    assertNoFailures(WAYS.stream().map(ofWay), false);
  }

  private void assertNoFailures(Stream<Call> calls, boolean endsOutput) throws IOException {
    int logged = app.log().length();
    Map<Attempt, Socket> sent = new LinkedHashMap<>();
    for (Attempt attempt : attempts(calls)) {
      Socket socket = attempt.call.open(null);
      sent.put(attempt, socket);
      if (endsOutput) {
        socket.shutdownOutput();
      }
    }
    List<String> wrong = new ArrayList<>();
    for (var each : sent.entrySet()) {
      String answer = answer(each.getValue());

      if (answer.contains("sorry")) {
        wrong.add("a fallback for " + each.getKey());
      }
    }
    sent.keySet().stream()
        .filter(Attempt::hasOpenedBreaker)
        .forEach(attempt -> wrong.add("a failure for " + attempt));
    assertThat(wrong).isEmpty();
    assertThat(app.log().substring(logged)).doesNotContain("Weir answered");
  }

  private static String answer(Socket socket) throws IOException {
    try (socket) {
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (SocketException e) {
      return ""; // A server may reset a connection that it has not read to the end.
    }
  }

  @Test
  void aMalformedQuery() throws IOException {
    assertNoFailures(way -> app.get("/reads/" + way + "/query?q=%zz"));
  }

  @Test
  void aMalformedForm() throws IOException {
    assertNoFailures(way -> post(way, "form").body(FORM, "q=%zz"));
  }

  @Test
  void aFormWithTooManyFields() throws IOException {
    var fields = new StringBuilder();
    for (int i = 0; i < 10_001; i++) {
      fields.append(i).append('&');
    }
    assertNoFailures(way -> post(way, "form").body(FORM, fields + "q=1"));
  }

  @Test
  void aFormThatIsTooLarge() throws IOException {
    assertNoFailures(way -> begun(post(way, "form").via(impatient), 50_000_000));
  }

  @ParameterizedTest
  @ValueSource(strings = {"multipart/form-data", "multipart/form-data; boundary=b", "text/plain"})
  void malformedParts(String type) throws IOException {
    assertNoFailures(way -> post(way, "parts").body(type, "--b\r\nno header"));
  }

  @ParameterizedTest
  @CsvSource({"text, text/plain", "form, " + FORM})
  void anUnknownCharset(String part, String type) throws IOException {
    assertNoFailures(way -> post(way, part).body(type + ";charset=none", "q=1"));
  }

  private Stream<Call> uploads() {
    return Stream.concat(
        Stream.of(post("listener", "bytes")),
        WAYS.stream().flatMap(way -> Stream.of("form", "text", "bytes").map(p -> post(way, p))));
  }

  private static Call begun(Call call, int length) {
    return call.header("Content-Type", FORM).bodyBegins("q=1", length);
  }

  @Test
  void brokenChunks() throws IOException {
    assertNoFailures(
        uploads()
            .map(call -> call.header("Content-Type", FORM).header("Transfer-Encoding", "chunked"))
            .map(
                c ->
                    new Call(
                        c.server(), c.requestLine(), c.host(), c.headers(), "1\r\nq\r\nzz\r\n")),
        false);
  }

  @Test
  void anUploadThatIsCut() throws IOException {
    assertNoFailures(uploads().map(call -> begun(call, 100)), true);
  }

  @Test
  void anUploadThatStallsUntilTheServerGivesUp() throws IOException {
    assertNoFailures(uploads().map(call -> begun(call.via(impatient), 100)), false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PATCH", "BREW", "DELETE"})
  void aMethodThatIsNotServed(String method) throws IOException {
    assertNoFailures(Stream.of(app.call(method, "/reads/plain/text")), false);
  }

  @Test
  void anUploadWhoseStreamIsCancelled() throws IOException {
    // Not on a thread of the application's, since Tomcat may give its request to the next stream.
    Stream<Call> uploads =
        Stream.of("listener", "plain", "wrapped", "caught", "dispatched")
            .map(way -> post(way, "bytes").via(http2).header("Content-Type", "text/plain"))
            .map(call -> call.bodyBegins("", 100));
    List<String> wrong = new ArrayList<>();
    for (Attempt attempt : attempts(uploads)) {
      try (var stream = new Http2Stream(attempt.call)) {
        app.awaitLoad(attempt.rule + " 1+0");
        stream.cancel();
        if (attempt.hasOpenedBreaker()) {
          wrong.add(attempt.toString());
        }
      }
    }
    assertThat(wrong).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "async", "stream", "flood"})
  void aStreamThatIsCancelledBeforeItsAnswerEnds(String way) throws IOException {
    for (Attempt attempt : attempts(Stream.of(app.get("/ends/" + way).via(http2)))) {
      String id = attempt.address;
      try (var stream = new Http2Stream(attempt.call.header("Test-Journal", id))) {
        until("the application has the request", () -> !app.journal(id).isEmpty());
        stream.cancel();
        app.release(id);
        assertThat(attempt.hasOpenedBreaker()).as("%s", attempt).isFalse();
      }
    }
  }

  @Test
  void aFailureAfterAGoodUploadIsOne(Deployer deployer) {
    App own =
        deployer.deploy(
            deployer.bareWar().readings().yaml(RULES).file("/WEB-INF/sorry.txt", "sorry"));
    Call failing =
        own.post("/reads/plain/fail").header("Test-Rule", "file").body("text/plain", "a");

    assertThat(failing.send().body()).isEqualTo("sorry");

    own.awaitLoad("");
    assertThat(own.get("/ends/now").header("Test-Rule", "file").status()).isEqualTo(503);
  }
}
