package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Public, for the recipe to import its Thread. */
public class PatientClientTest extends OnSite {
  /** Takes the place of java.lang.Thread in the recipe, so that a sleep only moves the clock. */
  @SuppressWarnings("JavaLangClash")
  public static final class Thread {
    private static LongConsumer sleeper;

    private Thread() {}

    public static void sleep(long millis) {
      sleeper.accept(millis);
    }
  }

  private final List<Long> sleeps = new ArrayList<>();
  private Code.Call send;
  private Visitor visitor;

  @BeforeEach
  void deploy() throws Exception {
    Thread.sleeper =
        millis -> {
          sleeps.add(millis);
          site.clock.advance(Duration.ofMillis(millis));
        };
    send =
        site.code.method(
            Section.recipe("A patient client").block("java"), Thread.class.getCanonicalName());
    site.weir(
        """
        rules:
          soon: {match: /soon, limit: 1/20s}
          late: {match: /late, limit: 1/h}
        """);
    visitor =
        site.serve(
            (request, response) ->
                response.setStatus(request.getRequestURI().equals("/down") ? 503 : 200));
  }

  @Test
  void waitsAsLongAsItIsTold() throws Exception {
    assertThat(List.of(status("/soon"), status("/soon"))).containsExactly(200, 200);
    assertThat(sleeps).hasSize(1);
    assertThat(sleeps.get(0)).isBetween(20_000L, 25_000L);
  }

  @Test
  void givesUpOnALongWait() throws Exception {
    assertThat(List.of(status("/late"), status("/late"))).containsExactly(200, 429);
    assertThat(sleeps).isEmpty();
  }

  @Test
  void backsOffWhereItIsToldNothing() throws Exception {
    assertThat(status("/down")).isEqualTo(503);
    assertThat(sleeps).hasSize(4);
    for (int i = 0; i < 4; i++) {
      assertThat(sleeps.get(i)).isBetween(500L << i, 625L << i);
    }
  }

  private int status(String path) throws Exception {
    var response = (HttpResponse<?>) send.with(visitor.client, visitor.request(path).build());
    return response.statusCode();
  }
}
