package dev.weir.spi;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThrottledLogTest {
  private final Logs logs = new Logs();
  private final ThrottledLog log = new ThrottledLog();

  @AfterEach
  void close() {
    logs.close();
  }

  /** Thrown by the JDK, for one line of the application's, and wrapped by a framework. */
  private static Exception failure(int line, String message) {
    var cause = new NumberFormatException(message);
    cause.setStackTrace(
        new StackTraceElement[] {
          new StackTraceElement("java.lang.Integer", "parseInt", null, 1),
          new StackTraceElement("com.example.Checks", "number", null, 1),
          new StackTraceElement("com.example.Shop", "get", null, line)
        });
    return new IllegalStateException(cause);
  }

  @Test
  void aFloodOfOneKindIsOneLineAndHidesNoOther() {
    for (int i = 0; i < 1000; i++) {
      log.traced("Failed", failure(1, "noise " + i));
    }
    log.traced("Failed", failure(2, "news"));

    assertThat(logs.lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("(1 of this kind so far)").endsWith("noise 0"),
            second -> assertThat(second).endsWith("news"));
  }

  @Test
  void endlessKindsShareOneLineAndQuoteNothing() {
    for (int line = 0; line < 300; line++) {
      log.threw("It threw", failure(line, "secret"));
    }

    assertThat(logs.lines()).hasSize(101).noneMatch(line -> line.contains("secret"));
  }

  @Test
  void failuresThatAFallbackCoversAreAllCountedAndLoggedByKind() {
    var site = new Site("limit: 1000/h", "fallback: cache");
    site.serve(get("/"), Site.Page.ok("page"));

    for (int i = 0; i < 100; i++) {
      Outcome failure = Outcome.thrown(failure(i / 99, "call " + i));
      assertThat(site.send(get("/")).exchange().listen(null).onFailure(failure)).isNotNull();
    }

    assertThat(site.weir.control().rules().get(0).failuresCovered()).isEqualTo(100);
    assertThat(logs.lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"default\"").endsWith("call 0"),
            second -> assertThat(second).endsWith("call 99"));
  }
}
