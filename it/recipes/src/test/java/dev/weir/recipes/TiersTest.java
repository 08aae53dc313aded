package dev.weir.recipes;

import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.control.Usage;
import dev.weir.servlet.WeirFilter;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TiersTest extends OnSite {
  private Section recipe;
  private Visitor visitor;

  @BeforeEach
  void deploy() throws Exception {
    recipe = Section.recipe("SaaS tiers");
    site.filter(
        (request, response, chain) -> {
          request.setAttribute("account", request.getParameter("account"));
          request.setAttribute("plan", request.getParameter("plan"));
          chain.doFilter(request, response);
        });
    visitor = site.weir(recipe.block("yaml")).serveOk();
  }

  @Test
  void eachPlanHasItsBurst() throws Exception {
    assertRefusedBy("api", after(10, 200, () -> call("a", "free")));
    assertRefusedBy("api", after(10, 200, () -> call("b", "gold")));
    assertRefusedBy("api", after(100, 200, () -> call("c", "pro")));
    assertThat(after(100, 200, () -> call("d", "enterprise")).statusCode()).isEqualTo(200);
  }

  @Test
  void anUpgradeKeepsTheMonthsUsage() throws Exception {
    var context = site.context.getServletContext();
    for (int i = 0; i < 100; i++) {
      assertThat(WeirFilter.weir(context).rule("api").tryAcquire("a", 10).allowed()).isTrue();
      site.advanceSeconds(5);
    }
    assertWait(Duration.ofDays(31).toSeconds() - 500, call("a", "free"));
    assertThat(call("a", "pro").statusCode()).isEqualTo(200);

    Code.Call usage = site.code.method(recipe.block("java"));
    for (int reads = 0; reads < 2; reads++) {
      assertThat((List<?>) usage.with(context, "a", "pro"))
          .map(limit -> ((Usage) limit).remaining())
          .containsExactly(99L, 100_000L - 1001);
    }
  }

  private HttpResponse<String> call(String account, String plan) throws Exception {
    return visitor.get("/api/orders?account=" + account + "&plan=" + plan);
  }
}
