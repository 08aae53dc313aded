package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Whoever gets a cached response, its headers allow that by a plain reading of RFC 9111. */
final class CacheHeaders {
  private CacheHeaders() {}

  /** Cache-Control and Vary, on a line each. */
  static void check(byte[] input) {
    String[] lines = (new String(input, ISO_8859_1) + "\n").split("[\r\n]", 3);
    List<String> control = members(lines[0]);
    List<String> vary = members(lines[1]);
    var page = Site.Page.ok("Ann's", "Cache-Control: " + lines[0], "Vary: " + lines[1]);
    for (String step : List.of("cache", "shared-cache")) {
      var site = new Site("by: global", "limit: 1/h", "fallback: " + step);
      site.serve(caller("ann", "en"), page);

      if (site.serve(caller("ann", "en"), page).status() == 200) {
        assertThat(control).doesNotContain("no-store");
        assertThat(vary).doesNotContain("*");
      }
      if (site.serve(caller("bob", "en"), page).status() == 200) {
        assertThat(control).contains("public").noneMatch(each -> each.matches("private(=.*)?"));
      }
      if (site.serve(caller("ann", "de"), page).status() == 200) {
        assertThat(vary).doesNotContain("accept-language");
      }
      site.weir.close();
    }
  }

  private static FakeRequest caller(String name, String language) {
    return get("/").with("Authorization", name).with("Accept-Language", language);
  }

  /** Splits at the commas that are outside quotes. */
  private static List<String> members(String line) {
    List<String> members = new ArrayList<>();
    boolean isQuoted = false;
    int start = 0;
    for (int at = 0; at <= line.length(); at++) {
      if (at == line.length() || (line.charAt(at) == ',' && !isQuoted)) {
        members.add(line.substring(start, at).strip().toLowerCase(Locale.ROOT));
        start = at + 1;
      } else if (line.charAt(at) == '"') {
        isQuoted = !isQuoted;
      } else if (line.charAt(at) == '\\' && isQuoted && at + 1 < line.length()) {
        at++;
      }
    }
    return members;
  }
}
