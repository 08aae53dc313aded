package dev.weir.engine;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CountingTest {
  private static long clients(String by, FakeRequest... requests) {
    var site = new Site("limit: 1/min", "match: /u/{id}, /*", "by: " + by);
    return Stream.of(requests).filter(request -> site.status(request) == 200).count();
  }

  @Test
  void anAddressStandsInForAMissingValueAndMeetsNoValue() {
    try (var logs = new Logs()) {
      assertThat(
              clients(
                  "header:Key",
                  get("/").from("192.0.2.1"),
                  get("/").from("192.0.2.1").with("Key", ""),
                  get("/").from("192.0.2.2"),
                  get("/").from("192.0.2.3").with("Key", "192.0.2.1"),
                  get("/").from("192.0.2.3").with("Key", "\0@192.0.2.1")))
          .isEqualTo(4);
      assertThat(logs.lines()).singleElement().asString().contains("default", "address");
    }
  }

  @Test
  void joinedAndLongValuesStayApart() {
    String big = "x".repeat(7000);
    List<List<String>> pairs =
        List.of(
            List.of("a:b", "c"),
            List.of("a", "b:c"),
            List.of("a", "bc"),
            List.of("ab", "c"),
            List.of(big, "1"),
            List.of(big, "2"),
            List.of(big + "y", "2"));
    FakeRequest[] twice =
        Stream.concat(pairs.stream(), pairs.stream())
            .map(pair -> get("/").with("A", pair.get(0)).with("B", pair.get(1)))
            .toArray(FakeRequest[]::new);
    assertThat(clients("header:A + header:B", twice)).isEqualTo(pairs.size());
  }

  @Test
  void noSpellingOfAQueryValueEarnsMore() {
    Stream<String> spellings =
        Stream.of(
            "n=strasse",
            "n=STRASSE",
            "n=+Strasse%20%09",
            "n=stra%C3%9Fe",
            "n=STRA%E1%BA%9EE",
            "%6e=%73trasse",
            "n=%EF%BD%93trasse%C2%A0",
            "n=strasse&n=b",
            "n=%zz&n=strasse");
    assertThat(
            clients(
                "query:n", spellings.map(query -> get("/?" + query)).toArray(FakeRequest[]::new)))
        .isEqualTo(1);
  }

  @Test
  void otherValuesAreExact() {
    assertThat(clients("user", get("/").with("User", "a"), get("/").with("User", "A")))
        .isEqualTo(2);
    assertThat(clients("path:id", get("/u/1"), get("//u/1/"), get("/u/2"))).isEqualTo(2);
  }

  @Test
  void aHostIsOneInAnyCase() {
    assertThat(
            clients(
                "host", get("/").with("Host", "a.example"), get("/").with("Host", "A.Example.")))
        .isEqualTo(1);
  }

  @Test
  void aRouteIsAMethodAndAPattern() {
    assertThat(
            clients(
                "route",
                get("/u/1"),
                get("/u/2"),
                new FakeRequest("HEAD /u/3"),
                new FakeRequest("PUT /u/1"),
                get("/x")))
        .isEqualTo(3);
    assertThat(clients("route", new FakeRequest("MADE /x"), new FakeRequest("UP /x"))).isEqualTo(1);
  }

  @Test
  void aCostComesFromAnAttribute() {
    var site = new Site("limit: 100/min", "cost: attribute:n");
    Object[][] costs = {
      {5, 95},
      {" 10 ", 85},
      {new BigDecimal("0.2"), 84},
      {0L, 84},
      {-7, 83},
      {"many", 82},
      {Double.NaN, 81},
      {null, 80},
      {1e300, 80}
    };
    for (Object[] cost : costs) {
      FakeRequest request = get("/");
      request.setAttribute("n", cost[0]);
      assertThat(site.send(request).headers())
          .as("%s", cost[0])
          .containsEntry("X-RateLimit-Remaining", cost[1].toString());
    }
  }
}
