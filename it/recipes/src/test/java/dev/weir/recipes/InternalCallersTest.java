package dev.weir.recipes;

import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InternalCallersTest extends OnSite {
  private Visitor visitor;

  @BeforeEach
  void prepare() throws Exception {
    site.weir(Section.recipe("Internal callers").block("yaml"));
  }

  @AfterEach
  void forgetTheToken() {
    System.clearProperty("INTERNAL_TOKEN");
  }

  @Test
  void onlyTheTokenEarnsAServicesLimit() throws Exception {
    System.setProperty("INTERNAL_TOKEN", "right");
    visitor = site.serveOk();
    assertRefusedBy("public", after(100, 200, () -> call("wrong", "billing")));
    assertRefusedBy("public", visitor.get("/api/orders"));
    assertRefusedBy("internal", after(200, 200, () -> call("right", "billing")));
    assertThat(call("right", "search").statusCode()).isEqualTo(200);
  }

  @Test
  void aMissingTokenStopsTheStart() {
    String rules = folder.resolve("webapp/WEB-INF/weir.yaml").toString();
    assertThatThrownBy(() -> Weir.builder().config(rules).build().close())
        .hasMessageContaining("INTERNAL_TOKEN");
  }

  private HttpResponse<String> call(String token, String service) throws Exception {
    return visitor.get("/api/orders", "X-Internal", token, "X-Service", service);
  }
}
