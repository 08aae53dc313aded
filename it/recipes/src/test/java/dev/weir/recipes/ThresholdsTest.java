package dev.weir.recipes;

import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.servlet.WeirFilter;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ThresholdsTest extends OnSite {
  private Section recipe;

  @BeforeEach
  void read() throws Exception {
    recipe = Section.recipe("Choosing thresholds");
  }

  @Test
  void shadowOnlyCounts() throws Exception {
    Visitor visitor = site.weir(recipe.block("yaml")).serveOk();
    assertThat(after(309, 200, () -> visitor.get("/search")).statusCode()).isEqualTo(200);
    var report = new StringWriter();
    site.code
        .method(recipe.block("java"))
        .with(WeirFilter.weir(site.context.getServletContext()), new PrintWriter(report));
    assertThat(report.toString()).isEqualToIgnoringNewLines("search: allowed 300, would refuse 10");
  }

  @Test
  void withoutTheModeLineItRefuses() throws Exception {
    Visitor visitor = site.weir(recipe.block("yaml").replaceAll(" *mode: .*\n", "")).serveOk();
    assertRefusedBy("search", after(300, 200, () -> visitor.get("/search")));
  }
}
