package dev.weir.recipes;

import static dev.weir.recipes.Site.USER;
import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PaymentsTest extends OnSite {
  private final CompletableFuture<Void> slowHasBegun = new CompletableFuture<>();
  private final CompletableFuture<Void> slowMayEnd = new CompletableFuture<>();
  private final AtomicInteger users = new AtomicInteger();
  private Visitor visitor;

  @BeforeEach
  void deploy() throws Exception {
    site.weir(Section.recipe("Payments").block("yaml"));
    visitor =
        site.serve(
            (request, response) -> {
              switch (request.getParameter("card")) {
                case "declined" -> response.setStatus(402);
                case "outage" -> response.setStatus(502);
                case "slow" -> {
                  slowHasBegun.complete(null);
                  slowMayEnd.join();
                }
                default -> response.setStatus(200);
              }
            });
  }

  @Test
  void aUserHasOnePaymentInFlight() throws Exception {
    var slow = new FutureTask<>(() -> pay("ann", "slow"));
    new Thread(slow).start();
    try {
      slowHasBegun.get();
      assertRefusedBy("declined", pay("ann", "good"));
      assertThat(pay("bob", "good").statusCode()).isEqualTo(200);
    } finally {
      slowMayEnd.complete(null);
    }
    assertThat(slow.get().statusCode()).isEqualTo(200);
    assertThat(pay("ann", "good").statusCode()).isEqualTo(200);
  }

  @Test
  void aFourthCardAfterThreeDeclinedBringsABan() throws Exception {
    assertThat(after(5, 200, () -> pay("ann", "good")).statusCode()).isEqualTo(200);
    assertWait(86_400, after(3, 402, () -> pay("ann", "declined")));
  }

  @Test
  void allStayWithinTheProvidersRate() throws Exception {
    assertRefusedBy("provider", after(25, 200, () -> pay("u" + users.incrementAndGet(), "good")));
  }

  @Test
  void aFailingProviderIsLeftAlone() throws Exception {
    assertThat(after(10, 502, () -> pay("ann", "outage")).statusCode()).isEqualTo(503);
  }

  private HttpResponse<String> pay(String user, String card) throws Exception {
    return visitor.post("/payments", "card=" + card, USER, user);
  }
}
