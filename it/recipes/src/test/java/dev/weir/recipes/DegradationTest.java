package dev.weir.recipes;

import static dev.weir.recipes.Site.PEER;
import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DegradationTest extends OnSite {
  private static Section section(String heading) throws Exception {
    return Section.of("degradation.md", heading);
  }

  @Test
  void aFailingCatalogAnswersFromTheCacheAndThenTheFile() throws Exception {
    var isBroken = new AtomicBoolean();
    site.weir(section("The last good answer, then a file").block("yaml")).file("busy.html", "Busy");
    Visitor visitor =
        site.serve(
            (request, response) -> {
              response.setStatus(isBroken.get() ? 500 : 200);
              response.getWriter().write(isBroken.get() ? "Broken" : "Canoe");
            });
    visitor.get("/products/canoe");
    isBroken.set(true);
    site.advanceSeconds(7);
    // Before the breaker opens, and after.
    for (int i = 0; i < 10; i++) {
      HttpResponse<String> seen = visitor.get("/products/canoe", PEER, "192.0.2.1");
      assertThat(List.of(seen.statusCode(), seen.body(), header(seen, "Age")))
          .containsExactly(200, "Canoe", "7");
      HttpResponse<String> unseen = visitor.get("/products/paddle");
      assertThat(List.of(unseen.statusCode(), unseen.body())).containsExactly(503, "Busy");
    }
  }

  @Test
  void theCheaperAnswerHasACeiling() throws Exception {
    Section section = section("A cheaper answer");
    Code.Call picks = site.code.method(section.block("java"), "java.util.function.*");
    Supplier<String> personal = () -> "For you";
    Visitor visitor =
        site.weir(section.block("yaml"))
            .serve(
                (request, response) -> response.getWriter().print(picks.with(request, personal)));
    for (int i = 0; i < 50; i++) {
      assertThat(visitor.get("/picks").body())
          .isEqualTo(i < 5 ? "For you" : "Our ten best sellers");
    }
    assertRefusedBy("picks-ceiling", visitor.get("/picks"));
  }
}
