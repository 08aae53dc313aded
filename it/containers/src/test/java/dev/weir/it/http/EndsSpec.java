package dev.weir.it.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The end of a request is reported once, and only after its body. The application holds each
 * request until the test has seen that it has not ended.
 */
@TestInstance(PER_CLASS)
public abstract class EndsSpec {
  /** Runtimes differ in whether they answer an unmapped exception themselves. */
  protected static final String FAILED = "500|THROWN";

  protected App app;

  /** An application that ends requests to /ends/* in each way. */
  protected abstract War war(Deployer deployer);

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            war(deployer)
                .file(
                    "/WEB-INF/classes/weir.yaml",
                    """
        rules:
          all:     {match: /ends/*, limit: 1000/h}
          slot:    {match: /ends/sse-deaf, concurrency: 1}
          blocked: {match: /ends/*  user=blocked, limit: 0}
        """));
  }

  @ParameterizedTest
  @CsvSource({
    "plain, 200",
    "async, 202",
    "timeout, 500|503",
    "mapped, 409",
    "unmapped, " + FAILED,
    "error, " + FAILED,
    "broken-stream, THROWN"
  })
  void aRequestEndsAs(String way, String outcome) throws IOException {
    assertEnds(way, outcome);
  }

  @Test
  void aStreamEndsAfterItsLastByte() throws IOException {
    assertThat(assertEnds("stream", "200")).contains("done");
  }

  @Test
  void aClientThatLeavesIsNoFailure() throws IOException {
    assertAbandonedEnds("flood", "CLIENT_GONE");
  }

  @Test
  void aSmallAnswerEndsWithoutItsClient() throws IOException {
    assertAbandonedEnds("plain", "200|CLIENT_GONE");
  }

  /** Returns the response's bytes. */
  protected String assertEnds(String way, String outcome) throws IOException {
    String id = UUID.randomUUID().toString();
    try (Socket socket = hold(way, id)) {
      app.release(id);
      String response = readAll(socket);
      assertThat(journalOf(id, 2)).hasSize(2).last().asString().matches("end (" + outcome + ")");
      return response;
    }
  }

  protected void assertAbandonedEnds(String way, String outcome) throws IOException {
    String id = UUID.randomUUID().toString();
    try (Socket socket = hold(way, id)) {
      socket.setSoLinger(true, 0);
    }
    app.release(id);
    assertThat(journalOf(id, 2)).hasSize(2).last().asString().matches("end (" + outcome + ")");
  }

  private Socket hold(String way, String id) throws IOException {
    Socket socket = app.get("/ends/" + way).header("Test-Journal", id).open(null);
    journalOf(id, 1);
    // A round trip later, a dispatch that does not wait for its answer has returned.
    assertThat(app.journal(id)).containsExactly("held");
    return socket;
  }

  private static String readAll(Socket socket) throws IOException {
    try {
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    } catch (SocketException e) {
      return ""; // The server's way to say that a body is incomplete.
    }
  }

  /** The journal once it has this many lines. A client can have the body just before the end. */
  protected List<String> journalOf(String id, int lines) {
    Instant deadline = Instant.now().plusSeconds(20);
    while (app.journal(id).size() < lines && Instant.now().isBefore(deadline)) {
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
    return app.journal(id);
  }
}
