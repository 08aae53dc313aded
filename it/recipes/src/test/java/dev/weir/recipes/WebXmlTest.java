package dev.weir.recipes;

import static dev.weir.recipes.Visitor.after;
import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class WebXmlTest extends OnSite {
  @Test
  void theFilterGuardsTheLoginAndTheProviderCountsUsers() throws Exception {
    Section recipe = Section.recipe("Spring Security and Jersey");
    site.file("web.xml", recipe.block("xml")).file("weir.yaml", recipe.block("yaml"));
    site.code.type(recipe.block("java"));
    site.code.type("@Configuration\nclass Accounts extends dev.weir.recipes.Users {}");
    site.code.type(
        """
        @Path("orders")
        public class Orders {
          @GET public String list() { return "none"; }
        }
        """,
        "jakarta.ws.rs.*");
    Visitor guesser = site.serveOk();

    assertWait(900, after(5, 302, () -> logIn(guesser, "eve", "wrong")));
    assertWait(900, logIn(guesser, "eve", "right"));
    assertThat(header(guesser.get("/api/orders"), "Location")).endsWith("/login");

    for (String user : List.of("ann", "bob")) {
      Visitor visitor = site.visitor();
      assertThat(after(6, 302, () -> logIn(visitor, user, "right")).statusCode()).isEqualTo(302);
      assertRefusedBy("api", after(60, 200, () -> visitor.get("/api/orders")));
    }
  }

  private static HttpResponse<String> logIn(Visitor visitor, String user, String password)
      throws Exception {
    var token =
        Pattern.compile("name=\"_csrf\"[^>]* value=\"([^\"]+)")
            .matcher(visitor.get("/login").body());
    assertThat(token.find()).isTrue();
    return visitor.post(
        "/login", "username=%s&password=%s&_csrf=%s".formatted(user, password, token.group(1)));
  }
}
