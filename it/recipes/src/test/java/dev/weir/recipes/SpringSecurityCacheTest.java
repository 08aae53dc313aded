package dev.weir.recipes;

import static dev.weir.recipes.Visitor.after;
import static dev.weir.recipes.Visitor.basic;
import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SpringSecurityCacheTest {
  @TempDir Path classes;

  @Test
  void aRouteWithTheHeaderIsReplayedToItsOwnerAlone() throws Exception {
    try (Boot boot = start(controller -> controller)) {
      Visitor visitor = boot.visitor();
      for (String user : List.of("ann", "bob")) {
        HttpResponse<String> replay = after(10, 200, () -> orders(visitor, user, "right"));
        assertThat(header(replay, "Weir-Fallback")).isEqualTo("cache");
        assertThat(replay.body()).isEqualTo("The orders of " + user);
      }
      assertThat(orders(visitor, "ann", "wrong").statusCode()).isEqualTo(401);
    }
  }

  @Test
  void withoutItNothingIsKept() throws Exception {
    try (Boot boot = start(controller -> controller.replaceAll("\\.header\\(.*", ""))) {
      Visitor visitor = boot.visitor();
      assertThat(header(orders(visitor, "ann", "right"), "Cache-Control")).contains("no-store");
      OnSite.assertRefusedBy("api", after(9, 200, () -> orders(visitor, "ann", "right")));
    }
  }

  @Test
  void aPublicResponseIsReplayedToOthers() throws Exception {
    try (Boot boot = start(controller -> controller.replace("private,", "public,"))) {
      Visitor visitor = boot.visitor();
      assertThat(after(9, 200, () -> orders(visitor, "ann", "right")).statusCode()).isEqualTo(200);
      for (int i = 0; i < 10; i++) {
        visitor.get("/api/orders?other", basic("bob", "right"));
      }
      assertThat(orders(visitor, "bob", "right").body()).isEqualTo("The orders of ann");
    }
  }

  private Boot start(UnaryOperator<String> edit) throws Exception {
    Section section = Section.of("degradation.md", "Under Spring Security");
    var code = new Code(classes);
    String controller =
        code.type(
            edit.apply(section.block("java")),
            "java.security.Principal",
            "org.springframework.http.ResponseEntity",
            "org.springframework.web.bind.annotation.*");
    return new Boot(classes, section.block("yaml"), controller);
  }

  private static HttpResponse<String> orders(Visitor visitor, String user, String password)
      throws Exception {
    return visitor.get("/api/orders", basic(user, password));
  }
}
