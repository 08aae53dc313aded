package dev.weir.testing;

import java.util.stream.Stream;

/** A site at which each request says by its cost whether it passes. */
public final class Requests {
  private Requests() {}

  public static String[] settings(String... more) {
    return Stream.concat(Stream.of("limit: 1/h", "cost: attribute:cost"), Stream.of(more))
        .toArray(String[]::new);
  }

  public static Site site(String... more) {
    return new Site(settings(more));
  }

  public static FakeRequest passing(String target) {
    return costing(0, "GET " + target);
  }

  public static FakeRequest refused(String target) {
    return costing(2, "GET " + target);
  }

  public static FakeRequest costing(int cost, String line) {
    var request = new FakeRequest(line);
    request.setAttribute("cost", cost);
    return request;
  }
}
