package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Who counts as one client under each {@code by}. */
@TestInstance(PER_CLASS)
abstract class SourcesSpec {
  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            rules:
              a:         {match: /a,         limit: 5/h}
              b:         {match: /b,         limit: 20/h}
              global:    {match: /global,    limit: 1/h, by: global}
              user:      {match: /user,      limit: 1/h, by: user}
              session:   {match: /session,   limit: 1/h, by: session}
              host:      {match: /host,      limit: 1/h, by: host}
              header:    {match: /header,    limit: 1/h, by: header:X-Key}
              missing:   {match: /missing,   limit: 1/h, by: header:X-Key}
              joined:    {match: /joined,    limit: 1/h, by: header:A + header:B}
              cookie:    {match: /cookie,    limit: 1/h, by: cookie:cart}
              query:     {match: /query,     limit: 1/h, by: query:name}
              attribute: {match: /attribute, limit: 1/h, by: attribute:tenant}
              class:     {match: /class,     limit: 1/h, by: class:dev.weir.it.app.TenantSource}
              path:
                match: /shops/{shop}/*
                by: path:shop
                limit: 1/h
              route:
                match: /orders/{id}, /carts/{id}
                by: route
                limit: 1/h
            """);
  }

  private static void assertNewClients(Call... calls) {
    for (Call call : calls) {
      assertThat(call.statuses(2)).as("%s", call).containsExactly(200, 429);
    }
  }

  private static void assertKnownClients(Call... calls) {
    for (Call call : calls) {
      assertThat(call.status()).as("%s", call).isEqualTo(429);
    }
  }

  @Test
  void eachRuleCountsApart() {
    assertThat(app.get("/a").exhaust()).isEqualTo(5);
    assertThat(app.get("/b").exhaust()).isEqualTo(20);
  }

  @Test
  void globalIsEveryone() {
    assertNewClients(app.get("/global"));
    assertKnownClients(app.get("/global").peer("203.0.113.7").user("alice"));
  }

  @Test
  void aUserIsOneClientFromAnyAddress() {
    Call call = app.get("/user");

    assertNewClients(call, call.user("alice"), call.user("bob"));
    assertKnownClients(call.user("alice").peer("203.0.113.7"));
  }

  @Test
  void aSessionCountsOnlyIfTheContainerIssuedIt() {
    Call call = app.get("/session");

    assertThat(call.send().header("Set-Cookie")).isNull();
    assertKnownClients(call.header("Cookie", "JSESSIONID=made-up"));
    assertNewClients(
        call.header("Cookie", app.newSession()), call.header("Cookie", app.newSession()));
  }

  @Test
  void aHostIsOneClientInAnySpelling() {
    Call call = app.get("/host");

    assertNewClients(call.host("a.example"), call.host("b.example"));
    assertKnownClients(call.host("a.example:8443"), call.host("A.Example"));
  }

  @Test
  void headerValuesAreExact() {
    Call call = app.get("/header");
    String prefix = "k".repeat(7000);

    assertNewClients(
        Stream.of("key", "KEY", "{key}", prefix + "1", prefix + "2")
            .map(key -> call.header("X-Key", key))
            .toArray(Call[]::new));
    assertKnownClients(call.header("x-key", "key").peer("203.0.113.7"));
  }

  @Test
  void theAddressStandsInForAMissingValueAndCannotBeImitated() {
    Call call = app.get("/missing");

    assertNewClients(
        call.peer("203.0.113.7"),
        call.peer("203.0.113.8"),
        call.peer("203.0.113.9").header("X-Key", "203.0.113.7"));
    assertThat(app.log().lines().filter(line -> line.contains("rule \"missing\""))).hasSize(1);
  }

  @Test
  void joinedValuesCannotRunTogether() {
    Call call = app.get("/joined");

    assertNewClients(
        call.header("A", "a:b").header("B", "c"),
        call.header("A", "a").header("B", "b:c"),
        call.header("A", "ab").header("B", "c"),
        call.header("A", "a").header("B", "bc"));
  }

  @Test
  void aCookieIsFoundAmongOthers() {
    Call call = app.get("/cookie");

    assertNewClients(call.header("Cookie", "cart=1"), call.header("Cookie", "cart=2"));
    assertKnownClients(call.header("Cookie", "theme=dark; cart=1; go-cart=3"));
  }

  @Test
  void noSpellingOfAQueryValueEarnsMoreAttempts() {
    assertNewClients(app.get("/query?name=alice"), app.get("/query?name=bob"));
    assertKnownClients(
        Stream.of(
                "name=Alice",
                "name=+alice",
                "name=%20ALICE%09",
                "n%61me=%61lice",
                "page=2&name=alice",
                "name=alice&name=alice",
                "name=alice&name=carol")
            .map(query -> app.get("/query?" + query))
            .toArray(Call[]::new));
  }

  @Test
  void readingTheQueryLeavesAFormBodyToTheApplication() {
    Call call = app.post("/query?name=dave").body("application/x-www-form-urlencoded", "&item=7");

    assertThat(call.send().body()).isEqualTo("ok&item=7");
  }

  @Test
  void anAttributeComesFromAnEarlierFilter() {
    Call call = app.get("/attribute");

    assertNewClients(call.attribute("tenant", "north"), call.attribute("tenant", "south"));
  }

  @Test
  void aClassOfTheApplicationNamesTheClientUnlessItThrows() {
    Call call = app.get("/class");

    assertNewClients(
        call, call.header("X-Account", "ann@north"), call.header("X-Account", "ann@south"));
    assertKnownClients(
        call.header("X-Account", "bob@north"), call.header("X-Account", "makes-it-throw"));
  }

  @Test
  void aPathVariableIsDecoded() {
    assertNewClients(app.get("/shops/north/a"), app.get("/shops/south/a"));
    assertKnownClients(app.get("/shops/north/b"), app.get("/shops/n%6Frth"));
  }

  @Test
  void aRouteIsTheMethodAndThePattern() {
    assertNewClients(app.get("/orders/1"), app.post("/orders/1"), app.get("/carts/1"));
    assertKnownClients(app.get("/orders/2").peer("203.0.113.7"));
  }
}
