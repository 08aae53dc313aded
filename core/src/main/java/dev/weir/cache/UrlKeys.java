package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.rule.internal.CacheIgnore;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes the key that a request's URL is cached under. */
record UrlKeys(CacheIgnore ignored) {
  /** Applications build links from these, trusted or not, so a forged one must change the key. */
  private static final String[] FORWARDED = {
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Forwarded-Scheme",
    "X-Forwarded-Ssl",
    "X-Forwarded-Port",
    "X-Forwarded-Prefix"
  };

  /** The parts of {@code Forwarded} that say who asks, and not for what. */
  private static final Pattern HOP =
      Pattern.compile("(?i)(?<![^;, ])(?:for|by)=(?:[\\w.:\\[\\]-]++|\"[\\w.:\\[\\]-]++\")");

  String of(Request request) {
    String query = relevant(request.sentQuery());
    String url = query == null ? request.url() : request.url() + '?' + query;
    for (String name : FORWARDED) {
      if (request.header(name) != null) {
        url += '\n' + name + ':' + String.join("\r", request.headers(name));
      }
    }
    if (request.header("Forwarded") != null) {
      url += "\n:" + HOP.matcher(String.join("\r", request.headers("Forwarded"))).replaceAll("_");
    }
    return url;
  }

  private @Nullable String relevant(@Nullable String query) {
    if (query == null || !ignored.hasParameters()) {
      return query;
    }
    var rest = new StringJoiner("&");
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (!ignored.hasParameter(equals < 0 ? pair : pair.substring(0, equals))) {
        rest.add(pair);
      }
    }
    return rest.length() == 0 ? null : rest.toString();
  }
}
