package dev.weir.recipes;

import static dev.weir.recipes.OnSite.assertRefusedBy;
import static dev.weir.recipes.Visitor.after;
import static dev.weir.recipes.Visitor.basic;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@Timeout(120)
class SpringBootTest {
  @RestController
  static class Orders {
    @GetMapping("/api/orders")
    String orders() {
      return "none";
    }

    @GetMapping("/shop/broken")
    DeferredResult<String> broken() {
      var result = new DeferredResult<String>();
      result.setErrorResult(
          new IllegalStateException("The backend is down, as it was asked to be"));
      return result;
    }

    @GetMapping("/shop/unavailable")
    CompletableFuture<ResponseEntity<String>> unavailable() {
      return CompletableFuture.completedFuture(ResponseEntity.internalServerError().build());
    }
  }

  @Test
  void usersAreCountedApartAndThePasswordCheckIsGuarded(@TempDir Path classes) throws Exception {
    try (var boot = start(classes)) {
      Visitor visitor = boot.visitor();
      for (String user : List.of("ann", "bob")) {
        assertRefusedBy("api", after(60, 200, () -> orders(visitor, user, "right")));
      }
      // Those that are turned away count as their address's. Only the front rule spares the check.
      assertRefusedBy("api", after(60, 401, () -> orders(visitor, "ann", "wrong")));
      assertRefusedBy("address", after(19, 429, () -> orders(visitor, "ann", "wrong")));
    }
  }

  @Test
  void theFileStandsInForAnAsyncMethodThatFails(@TempDir Path classes) throws Exception {
    try (var boot = start(classes)) {
      for (String path : List.of("/shop/broken", "/shop/unavailable")) {
        HttpResponse<String> response = boot.visitor().get(path, basic("ann", "right"));
        assertThat(response.statusCode()).as(path).isEqualTo(503);
        assertThat(response.body()).startsWith("busy");
      }
    }
  }

  private static Boot start(Path classes) throws Exception {
    return new Boot(classes, Section.recipe("Spring Boot").block("yaml"), Orders.class.getName());
  }

  private static HttpResponse<String> orders(Visitor visitor, String user, String password)
      throws Exception {
    return visitor.get("/api/orders", basic(user, password));
  }
}
