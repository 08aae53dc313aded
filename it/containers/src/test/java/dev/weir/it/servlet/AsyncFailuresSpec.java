package dev.weir.it.servlet;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.HastyClient;
import java.io.IOException;
import java.net.Socket;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Async requests that fail, behind filters that are not mapped for {@code ASYNC}. */
@TestInstance(PER_CLASS)
abstract class AsyncFailuresSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            deployer
                .bareWar()
                .weirFilter("outer")
                .weirFilter("inner", "decides=cache")
                .servlet("AsyncFailureServlet", "/async/*")
                .servlet("EndingServlet", "/ends/*")
                .servlet("PageServlet", "*.page")
                .xml(errorPage(409) + errorPage(500))
                .file("/WEB-INF/busy.txt", "busy")
                .yaml(
                    """
                    rules:
                      slot:  {match: [/async/*, /ends/now], by: header:Test-Client, concurrency-per-client: 1, concurrency: 9}
                      file:  {match: /a.page, limit: 1000/h, fallback: file:/WEB-INF/busy.txt}
                      cache: {match: /a.page, limit: 1000/h, fallback: shared-cache}
                    """));
  }

  /** The page goes on for a moment after its last byte. */
  private static String errorPage(int status) {
    return "<error-page><error-code>%d</error-code><location>%s</location></error-page>"
        .formatted(status, "/ends/linger/sized");
  }

  private Call call(String path, String client) {
    return app.get(path).header("Test-Client", client);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "writer", "non-blocking", "dispatched-stream"})
  void aSlotComesBackWhenTheSenderJustStopsForALostClient(String way) throws IOException {
    try (Socket socket = call("/async/" + way, way).open(null)) {
      assertThat(socket.getInputStream().read()).isPositive();
      app.awaitLoad("slot 1+0");
    }

    app.awaitLoad("");
  }

  @ParameterizedTest
  @ValueSource(strings = {"working", "dispatched-working"})
  void butNotWhileTheHandlerIsInItsDispatch(String way) throws IOException {
    String id = UUID.randomUUID().toString();
    try (Socket socket = call("/async/" + way, way).header("Test-Journal", id).open(null)) {
      assertThat(socket.getInputStream().read()).isPositive();
    }
    until("the handler has seen its write fail", () -> !app.journal(id).isEmpty());

    int during = call("/ends/now", way).status();
    app.release(id);

    assertThat(during).isEqualTo(429);
    app.awaitLoad("");
  }

  @ParameterizedTest
  @ValueSource(strings = {"dispatched-throw", "timeout", "409", "410"})
  void theRequestAfterAnErrorPageIsNotRefused(String way) throws IOException {
    for (int i = 0; i < 2; i++) {
      assertThat(HastyClient.status(call("/async/" + way, way))).isNotEqualTo(429);
      assertThat(HastyClient.status(call("/ends/now", way))).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "throw"})
  void theCacheAndElseTheFileStandInForADispatch(String way) {
    String live = app.get("/a.page?" + way).send().body();
    Call failing = app.get("/a.page?" + way).header("Pragma", "dispatched-" + way);

    until("the page is replayed", () -> failing.send().body().equals(live));
    assertThat(app.get("/a.page?cold").header("Pragma", "dispatched-" + way).send().body())
        .isEqualTo("busy");
  }
}
