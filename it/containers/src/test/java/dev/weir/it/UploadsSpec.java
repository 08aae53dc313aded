package dev.weir.it;

import static dev.weir.it.harness.Bodies.JSON;
import static dev.weir.it.harness.Bodies.LIMIT;
import static dev.weir.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Uploads that stall or are refused, on 200 threads. The clock stands still, so no wait ends. */
@TestInstance(PER_CLASS)
abstract class UploadsSpec {
  private static final int MORE_THAN_THREADS = 210;
  private static final String BODY = "{\"u\":\"ann\"}";

  private final List<Socket> sockets = new ArrayList<>();
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .war()
                .fakeClock()
                .yaml(
                    """
            trusted-proxies: 127.0.0.1
            rules:
              json: {match: /json, limit: 9999/h, by: json:/u, concurrency: 4, wait: 10s}
              free: {match: /free, limit: 9999/h, by: json:/u}
              once: {match: /once, limit: 1/h, by: json:/u}
              shut: {match: /shut, limit: 0}
            """));
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    sockets.clear();
  }

  private Call post(String path, int client) {
    return app.post(path).header("X-Forwarded-For", "203.0.113." + client);
  }

  private Socket open(Call call) throws IOException {
    Socket socket = call.openToKeep();
    socket.setSoTimeout(15_000); // less than any container waits for a body
    sockets.add(socket);
    return socket;
  }

  /** Reads one response, and leaves the connection open. */
  private static Response answer(Socket socket) throws IOException {
    var head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      assertThat(next).as("the next byte after %s", head).isNotNegative();
      head.append((char) next);
    }
    String length = Response.parse(head.toString()).header("Content-Length");
    if (length == null) {
      while (head.indexOf("\n0\r\n\r\n") < 0) {
        int next = socket.getInputStream().read();
        assertThat(next).as("the next byte after %s", head).isNotNegative();
        head.append((char) next);
      }
      return Response.parse(head.toString());
    }
    byte[] body = socket.getInputStream().readNBytes(Integer.parseInt(length));
    return Response.parse(head + new String(body, ISO_8859_1));
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private Socket firstAnswered() throws IOException {
    for (Socket socket : sockets) {
      if (socket.getInputStream().available() > 0) {
        return socket;
      }
    }
    return null;
  }

  @Test
  void stalledUploadsLeaveTheRouteToOthers() throws IOException {
    Call stalled = post("/json", 1).header("Content-Type", JSON).bodyBegins("{", 100);
    for (int i = 0; i < MORE_THAN_THREADS; i++) {
      open(stalled);
    }

    assertThat(answer(open(app.get("/other"))).status()).isEqualTo(200);
    until("one is answered", () -> firstAnswered() != null);
    Response refusal = answer(firstAnswered());
    Socket late = open(post("/json", 2).header("Content-Type", JSON).bodyBegins("", BODY.length()));
    send(late, BODY);

    assertThat(answer(late).status()).isEqualTo(200);
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.header("Retry-After")).isEqualTo("1");
    assertThat(refusal.body()).contains("too many uploads", "\"rule\":\"json\"");
  }

  @Test
  void aHundredPostsOfOneAddressPassThoughTheirBodiesComeLate() throws IOException {
    for (int i = 0; i < 100; i++) {
      open(post("/free", 3).header("Content-Type", JSON).bodyBegins("", BODY.length()));
    }
    for (Socket socket : sockets) {
      send(socket, BODY);
    }

    for (Socket socket : sockets) {
      assertThat(answer(socket).body()).isEqualTo("ok" + BODY);
    }
  }

  @Test
  void aRefusedUploadThatStallsHoldsNoThread() throws IOException {
    Call limited = post("/shut", 4).header("Content-Type", JSON);
    Call tooLarge = post("/json", 4).header("Content-Type", JSON).bodyBegins("{", LIMIT + 1);
    Call chunked =
        new Call(limited.server(), limited.requestLine(), "localhost", limited.headers(), "5\r")
            .header("Transfer-Encoding", "chunked");
    List<Call> calls = List.of(limited.bodyBegins("{", 100), tooLarge, chunked);
    for (int i = 0; i < MORE_THAN_THREADS; i++) {
      open(calls.get(i % 3));
    }

    for (int i = 0; i < MORE_THAN_THREADS; i++) {
      assertThat(answer(sockets.get(i)).status()).isEqualTo(i % 3 == 1 ? 413 : 429);
    }
    for (Socket socket : sockets) {
      assertThat(socket.getInputStream().read()).as("the end of the connection").isEqualTo(-1);
    }
  }

  @Test
  void aRefusedBodyThatHasComeLeavesTheConnectionOpen() throws IOException {
    Socket socket = open(post("/shut", 5).body(JSON, BODY));
    assertThat(answer(socket).status()).isEqualTo(429);

    send(socket, app.get("/other").requestLine() + "\r\nHost: localhost\r\n\r\n");
    assertThat(answer(socket).status()).isEqualTo(200);
  }

  /** The container's heap gives one client room for about 30 such bodies. */
  @Test
  void theMemoryOfAnAnsweredOrRefusedBodyComesBack() {
    String body = "{\"u\":\"ann\",\"p\":\"" + "x".repeat(LIMIT - 20) + "\"}";

    assertThat(post("/once", 6).body(JSON, body).statuses(34)).endsWith(429).doesNotContain(503);
    assertThat(post("/free", 6).body(JSON, body).statuses(33)).containsOnly(200);
  }

  @Test
  void aClientThatSendsAllBeforeItReadsGetsItsRefusal(Deployer deployer) {
    assumeTrue(deployer.server().isTomcat(), "Jetty closes the connection, with or without Weir");

    assertThat(post("/shut", 7).body(JSON, " ".repeat(LIMIT)).status()).isEqualTo(429);
  }
}
