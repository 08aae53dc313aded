package dev.weir.recipes;

import static dev.weir.recipes.OnSite.assertRefusedBy;
import static dev.weir.recipes.Visitor.after;
import static dev.weir.recipes.Visitor.basic;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Timeout(120)
class SpringBootTest {
  @RestController
  static class Orders {
    @GetMapping("/api/orders")
    String orders() {
      return "none";
    }
  }

  @Test
  void oneFilterCountsUsersAndTheOtherGuardsThePasswordCheck(@TempDir Path classes)
      throws Exception {
    try (var boot =
        new Boot(classes, Section.recipe("Spring Boot").block("yaml"), Orders.class.getName())) {
      Visitor visitor = boot.visitor();
      for (String user : List.of("ann", "bob")) {
        assertRefusedBy("api", after(60, 200, () -> orders(visitor, user, "right")));
      }
      assertRefusedBy("address", after(80, 401, () -> orders(visitor, "ann", "wrong")));
    }
  }

  private static HttpResponse<String> orders(Visitor visitor, String user, String password)
      throws Exception {
    return visitor.get("/api/orders", basic(user, password));
  }
}
