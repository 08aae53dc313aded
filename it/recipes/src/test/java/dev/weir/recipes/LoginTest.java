package dev.weir.recipes;

import static dev.weir.recipes.Site.PEER;
import static dev.weir.recipes.Visitor.after;
import static dev.weir.recipes.Visitor.basic;
import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tomcat.util.descriptor.web.LoginConfig;
import org.apache.tomcat.util.descriptor.web.SecurityCollection;
import org.apache.tomcat.util.descriptor.web.SecurityConstraint;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest extends OnSite {
  private Section recipe;
  private Visitor visitor;

  @BeforeEach
  void prepare() throws Exception {
    recipe = Section.recipe("Login");
    site.weir(recipe.block("yaml"));
    site.tomcat.addUser("ann", "right");
  }

  @Test
  void onlyFailuresCountAndBansGrow() throws Exception {
    answerFailuresWith401();
    assertThat(after(10, 200, () -> logIn("ann", "right")).statusCode()).isEqualTo(200);
    for (long ban : List.of(900L, 3600L, 86_400L)) {
      assertWait(ban, after(5, 401, () -> logIn("ann", "wrong")));
      assertWait(ban, logIn("ANN", "right"));
      assertThat(logIn("bob", "right").statusCode()).isEqualTo(200);
      assertThat(logIn("ann", "right", PEER, "192.0.2.7").statusCode()).isEqualTo(200);
      site.advanceSeconds(ban);
    }
  }

  @Test
  void anAddressCannotTryManyNames() throws Exception {
    answerFailuresWith401();
    var names = new AtomicInteger();
    assertRefusedBy(
        "login-address", after(50, 401, () -> logIn("user" + names.incrementAndGet(), "wrong")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"count: 401", "count: marked"})
  void aMarkedRedirectCounts(String count) throws Exception {
    site.file("weir.yaml", recipe.block("yaml").replace("count: 401", count));
    Code.Call logIn = site.code.method(recipe.block("java"));
    visitor = site.serve((request, response) -> logIn.with(request, response));
    assertThat(header(after(10, 302, () -> logIn("ann", "right")), "Location")).endsWith("home");
    assertWait(900, after(5, 302, () -> logIn("ann", "wrong")));
  }

  @Test
  void theContainersOwnLoginIsOutOfSight() throws Exception {
    var paths = new SecurityCollection();
    paths.addPattern("/login");
    var constraint = new SecurityConstraint();
    constraint.addCollection(paths);
    constraint.addAuthRole("**");
    site.context.addConstraint(constraint);
    site.context.setLoginConfig(new LoginConfig("BASIC", "shop", null, null));
    visitor = site.serveOk();
    HttpResponse<String> late = after(60, 401, () -> logIn("ann", "", basic("ann", "wrong")));
    assertThat(late.statusCode()).isEqualTo(401);
    assertThat(header(late, "X-RateLimit-Limit")).isNull();
    assertThat(header(logIn("ann", "", basic("ann", "right")), "X-RateLimit-Limit")).isEqualTo("5");
  }

  private void answerFailuresWith401() throws Exception {
    visitor =
        site.serve(
            (request, response) ->
                response.setStatus(request.getParameter("password").equals("right") ? 200 : 401));
  }

  private HttpResponse<String> logIn(String name, String password, String... headers)
      throws Exception {
    return visitor.post("/login", "username=" + name + "&password=" + password, headers);
  }
}
