package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.multipart;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.weir.Weir;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.DispatcherType;
import java.util.EnumSet;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** An application's own tests pass with a rule that reads a form. */
class MockMvcTest {
  private static final String FORM = "application/x-www-form-urlencoded";

  @RestController
  static class Greeting {
    @PostMapping("/")
    String greet(@RequestParam("name") String name) {
      return name;
    }
  }

  private static RequestBuilder request(String way, String name) {
    return switch (way) {
      case "field" -> post("/").formField("name", name);
      case "content" -> post("/").contentType(FORM).content("name=" + name);
      case "param" -> post("/").param("name", name);
      case "param and query" -> post("/?q=1").param("name", name);
      case "param and type" -> post("/").contentType(FORM).param("name", name);
      case "param and field" -> post("/").formField("x", "1").param("name", name);
      default -> multipart("/").file("f", new byte[5]).param("name", name);
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "field",
        "content",
        "param",
        "param and query",
        "param and type",
        "param and field",
        "upload"
      })
  void aFieldIsCountedAndArrivesOnce(String way) throws Exception {
    try (Weir weir = Weir.builder().set("by", "form:name").set("limit", "1/h").build()) {
      MockMvc mvc =
          MockMvcBuilders.standaloneSetup(new Greeting())
              .addFilter(new WeirFilter(weir), "weir", Map.of(), EnumSet.of(DispatcherType.REQUEST))
              .build();

      assertThat(send(mvc, way, "ann").getContentAsString()).isEqualTo("ann");
      assertThat(send(mvc, way, "bob").getContentAsString()).isEqualTo("bob");
      assertThat(send(mvc, way, "ann").getStatus()).isEqualTo(429);
    }
  }

  private static MockHttpServletResponse send(MockMvc mvc, String way, String name)
      throws Exception {
    return mvc.perform(request(way, name)).andReturn().getResponse();
  }
}
